# SPDX-License-Identifier: GPL-2.0-only
"""run.py "LANGUAGE COMMAND..."...: runs the cases, or only CASE, on each probe, and prints TAP."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import textwrap
import traceback
from unittest import SkipTest

import node_blocking  # noqa: F401
import rules  # noqa: F401
import runtimes  # noqa: F401
from trial import CASES, Trial, same


def make_certificates() -> None:
    """Each language is told, in the way that the manual gives, to trust one of the two."""
    commands = [
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -addext"
        f" subjectAltName=IP:127.0.0.1 -subj /CN={name} -out {name}.pem -keyout {name}.key"
        for name in ("trusted", "stranger")
    ]
    commands += ["pkcs12 -export -in trusted.pem -inkey trusted.key -out store -passout pass:store"]
    for command in commands:
        subprocess.run(["openssl", *command.split()], check=True, capture_output=True)
    for name in "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS":
        os.environ[name] = os.path.abspath("trusted.pem")


def run(language: str, *command: str) -> None:
    """The cases share a probe until one of them fails."""
    if language == "java":
        trust = "-Djavax.net.ssl.trustStore"
        command = command[0], f"{trust}=store", f"{trust}Password=store", *command[1:]
    trial = Trial(language, list(command))
    for case, languages in CASES:
        if language not in languages or os.getenv("CASE") not in (None, "", case.__name__):
            continue
        verdict, title = "ok", f"{language}: {case.__name__}"
        try:
            signal.alarm(180)
            same(trial.ask("state"), "stated")
            case(trial)
        except SkipTest as reason:
            title += f" # SKIP {reason}"
        except Exception:
            print(textwrap.indent(traceback.format_exc(), "# "), end="")
            trial.probe.kill()
            verdict, trial = "not ok", Trial(language, list(command))
        verdicts.append(verdict)
        print(verdict, len(verdicts), title, flush=True)
    trial.probe.kill()


def time_out(*_: object) -> None:
    raise AssertionError("the case did not end")


verdicts: list[str] = []
signal.signal(signal.SIGALRM, time_out)
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    make_certificates()
    for probe in sys.argv[1:]:
        run(*shlex.split(probe))
print(f"1..{len(verdicts)}")
sys.exit("not ok" in verdicts)
