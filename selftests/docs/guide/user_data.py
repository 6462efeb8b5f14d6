# SPDX-License-Identifier: GPL-2.0-only
"""user_data.py FILE SCHEMA: checks a cloud-config, and prints it as a shell script.

The script leaves out the command that installs packages, which needs a network.
"""

import json
import shlex
import sys
from pathlib import Path

import jsonschema
import yaml

text = Path(sys.argv[1]).read_text()
assert text.startswith("#cloud-config\n")
config = yaml.safe_load(text)
jsonschema.Draft4Validator(json.loads(Path(sys.argv[2]).read_text())).validate(config)

for file in config["write_files"]:
    mode = file.get("permissions", "0644")
    content = shlex.quote(file["content"])
    print(f"printf %s {content} | install -D -m {mode} /dev/stdin {file['path']}")
for command in config["runcmd"]:
    if "apt-get install" not in command:
        print(command)
