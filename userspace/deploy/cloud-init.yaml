#cloud-config
# SPDX-License-Identifier: MIT
#
# Takes a new Debian or Ubuntu machine into the fleet of docs/guide.md. Put in your own epoch,
# server and password, and the address of a tar file of the packages, made with:
#
#   make deb && (cd .build/deb && tar -cf snowflake.tar snowflake*.deb libsnowflake*.deb)
#
# Any program on the machine can read its user data. If that matters, have a command
# fetch the password file from where you keep secrets.
package_update: true
packages: [curl]

write_files:
  - path: /etc/modprobe.d/snowflake.conf
    content: |
      options snowflake managed=1 epoch_ms=1735689600000 minor=243
  - path: /etc/snowflake.conf
    content: |
      postgresql = host=db dbname=snowflake user=snowflake passfile=/etc/snowflake/pgpass
      pool = 528-1007
  - path: /etc/snowflake/pgpass
    permissions: "0600"
    content: |
      *:*:snowflake:snowflake:PASSWORD

runcmd:
  - set -e
  - |
    cd "$(mktemp -d)"
    curl -fsS --retry 5 -o snowflake.tar https://files.example/snowflake.tar
    tar -xf snowflake.tar
    # Later kernels need their headers too, so add the package that follows yours, such as
    # linux-headers-cloud-amd64 or linux-headers-aws.
    DEBIAN_FRONTEND=noninteractive apt-get install -y "linux-headers-$(uname -r)" ./*.deb
  - modprobe snowflake
  - systemctl enable --now snowflaked snowflake-ready
  - snowflake status --check --layout epoch_ms=1735689600000
