# SPDX-License-Identifier: GPL-2.0-only
"""What `configure` may change once a server has given ids."""

from runtimes import program
from trial import Trial, only, same


@only("python", "node")
def no_series_of_calls_changes_the_layout_without_a_close(t: Trial) -> None:
    code = {
        "python": """
            import errno
            d.next_id()
            for options in [dict(layout="worker_bits=7", url=urls), dict(url=urls),
                            dict(layout="twitter"), dict(layout="discord"), dict(url=urls)]:
                try: d.configure(**options); print("ok")
                except OSError as error: print(errno.errorcode[error.errno])
            d.close()
            d.configure(layout="discord")
        """,
        "node": """
            await d.nextIdAsync();
            for (const options of [{ layout: 'worker_bits=7', url: urls }, { url: urls },
                { layout: 'twitter' }, { layout: 'discord' }, { url: urls }]) {
              try { d.configure(options); console.log('ok') } catch (e) { console.log(e.code) }
            }
            d.close();
            d.configure({ layout: 'discord' });
        """,
    }
    same(program(t, code[t.language]).split(), ["ok", "EBUSY", "ok", "EBUSY", "EBUSY"])
