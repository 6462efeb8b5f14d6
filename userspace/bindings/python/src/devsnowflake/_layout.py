# SPDX-License-Identifier: MIT
"""Taking ids apart, which needs no device."""

from __future__ import annotations

import operator
import re
from dataclasses import dataclass, fields, replace
from datetime import datetime, timedelta, timezone
from typing import Any, NamedTuple

_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)


def to_unix_ms(time: datetime | int) -> int:
    if not isinstance(time, datetime):
        return operator.index(time)
    if time.utcoffset() is None:
        raise ValueError(f"{time} has no time zone; give it one, such as tzinfo=timezone.utc")
    return (time - _UNIX_EPOCH) // _MILLISECOND


def check_range(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int):
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if not low <= value <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {value}")


class Parts(NamedTuple):
    """The fields of an id. Where the machine id is not a pair, `worker` is all of it."""

    unix_ms: int
    machine: int
    sequence: int
    datacenter: int
    worker: int

    @property
    def time(self) -> datetime:
        """When the id's tick began, in UTC."""
        return _UNIX_EPOCH + self.unix_ms * _MILLISECOND


@dataclass(frozen=True)
class Layout:
    """How an id is cut into fields: time, then machine id, then sequence.

    `worker_bits` is the lower part of a machine id that is a pair, such as datacenter and
    worker. `machine_low` puts the machine id below the sequence.
    """

    epoch_ms: int
    tick_ms: int
    time_bits: int
    machine_bits: int
    sequence_bits: int
    worker_bits: int = 0
    machine_low: bool = False

    def __post_init__(self) -> None:
        check_range("epoch_ms", self.epoch_ms, 0, 9_000_000_000_000)
        check_range("tick_ms", self.tick_ms, 1, 60_000)
        check_range("sequence_bits", self.sequence_bits, 1, 62)
        check_range("machine_bits", self.machine_bits, 0, 62 - self.sequence_bits)
        check_range("time_bits", self.time_bits, 1, 64 - self._time_shift)
        check_range("worker_bits", self.worker_bits, 0, self.machine_bits)

    @staticmethod
    def preset(name: str, **overrides: Any) -> Layout:
        """Return the preset called `name`, with any fields overridden as the module's can be."""
        preset = _PRESETS.get(name.lower())
        if preset is None:
            raise ValueError(f"no layout is called {name!r}; choose from {', '.join(_PRESETS)}")
        if overrides.get("machine_bits", preset.machine_bits) != preset.machine_bits:
            overrides.setdefault("worker_bits", 0)
        return replace(preset, **overrides)

    @staticmethod
    def parse(text: str) -> Layout:
        """Read a preset's name, the module's parameters, or a line from `snowflake match`.

        An example is "discord epoch_ms=1577836800000". The default preset is twitter.
        """
        words: dict[str, str] = {}
        try:
            for word in re.findall(r"[^\s\xa0]+", text, re.ASCII):
                key, value = _read_word(word)
                if key in words:
                    raise ValueError(f"{word!r} gives {key} a second time")
                words[key] = value
            if not words:
                raise ValueError("it is empty")
            name = words.pop("layout", "twitter")
            words.pop("not_before_ms", None)
            overrides = {key: int(value) for key, value in words.items()}
            if "machine_low" in overrides:
                check_range("machine_low", overrides["machine_low"], 0, 1)
                overrides["machine_low"] = bool(overrides["machine_low"])
            return Layout.preset(name, **overrides)
        except ValueError as error:
            raise ValueError(f"{text!r} is not a layout: {error}") from None

    def decode(self, id: int, /) -> Parts:
        """Take apart any unsigned 64-bit number. Bits above the time field count as time."""
        check_range("an id", id, 0, (1 << 64) - 1)
        unix_ms = self.epoch_ms + (id >> self._time_shift) * self.tick_ms
        if unix_ms >= 1 << 63:
            raise ValueError(f"the time of {id} does not fit in 64 bits")
        machine = (id >> self._machine_shift) % (1 << self.machine_bits)
        sequence = (id >> self._sequence_shift) % (1 << self.sequence_bits)
        datacenter, worker = divmod(machine, 1 << (self.worker_bits or self.machine_bits))
        return Parts(unix_ms, machine, sequence, datacenter, worker)

    def bounds(self, start: datetime | int, end: datetime | int) -> tuple[int, int]:
        """Return the lowest and the highest id from `start` to `end`, both included.

        A time is an aware datetime, or Unix milliseconds. The range is clamped to the ticks
        that the layout can issue, and it is a ValueError if that leaves none.
        """
        start_ms, end_ms = to_unix_ms(start), to_unix_ms(end)
        if end_ms < start_ms:
            raise ValueError("the range ends before it starts")
        first = max(self._tick_at(start_ms), 0)
        last = min(self._tick_at(end_ms), self._ticks - 1)
        if last < first:
            raise ValueError("the range is outside the layout's time")
        return first << self._time_shift, ((last + 1) << self._time_shift) - 1

    def _tick_at(self, unix_ms: int) -> int:
        return (unix_ms - self.epoch_ms) // self.tick_ms

    @property
    def _ticks(self) -> int:
        """How many can be issued: no id has bit 63 set."""
        return 1 << min(self.time_bits, 63 - self._time_shift)

    @property
    def _time_shift(self) -> int:
        return self.machine_bits + self.sequence_bits

    @property
    def _machine_shift(self) -> int:
        return 0 if self.machine_low else self.sequence_bits

    @property
    def _sequence_shift(self) -> int:
        return self.machine_bits if self.machine_low else 0


def _read_word(word: str) -> tuple[str, str]:
    key, equals, value = word.partition("=")
    if not equals:
        return (word, "1") if word == "machine_low" else ("layout", word)
    keys = ["layout", *(field.name for field in fields(Layout)), "not_before_ms"]
    if key not in keys:
        raise ValueError(f"{word!r} is not one of {', '.join(keys)}")
    if key != "layout" and not re.fullmatch("[0-9]{1,18}", value):
        raise ValueError(f"{word!r} needs a decimal number of up to 18 digits")
    return key, value


def to_layout(layout: Layout | str) -> Layout:
    if not isinstance(layout, (Layout, str)):
        raise TypeError(f"a layout must be a Layout or a str, not {type(layout).__name__}")
    return Layout.parse(layout) if isinstance(layout, str) else layout


_PRESETS = {
    # noqa: E501  # presets: "@name@": Layout(@epoch_ms@, @tick_ms@, @time_bits@, @machine_bits@, @sequence_bits@, @worker_bits@, @Low@),
    "twitter": Layout(1288834974657, 1, 41, 10, 12, 5, False),
    "discord": Layout(1420070400000, 1, 42, 10, 12, 5, False),
    "instagram": Layout(1314220021721, 1, 41, 13, 10, 0, False),
    "sonyflake": Layout(1409529600000, 10, 39, 16, 8, 0, True),
    "sonyflake2": Layout(1735689600000, 10, 39, 16, 8, 0, True),
    "js53": Layout(1767225600000, 1, 41, 5, 7, 0, False),
    "mastodon": Layout(0, 1, 48, 0, 16, 0, False),
    "tsid": Layout(1577836800000, 1, 42, 10, 12, 0, False),
    "pgedge": Layout(1672531200000, 1, 41, 10, 12, 0, False),
    "yitter": Layout(1582136402000, 1, 41, 6, 6, 0, False),
    # end of presets
}
