#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The recipes of docs/using/frameworks.md, cut out of that page, on the real frameworks and the
# real module. Each program prints the ids that it reads back from its database. Where a recipe
# avoids a trap, the test then takes those lines out, and falls into it.

# shellcheck source=selftests/bindings/probes.sh
. "$(dirname "$0")/../probes.sh"
# shellcheck source=selftests/bindings/recipes/page.sh
. "$HERE/recipes/page.sh"

unset PYTHONPATH CLASSPATH
python_packages=(Django==4.2.26 djangorestframework==3.16.1 SQLAlchemy==2.0.44)
node_packages=(typeorm@0.3.27 reflect-metadata@0.2.2 mysql2@3.15.3 typescript@5.9.3 @types/node@18.19.130)

# The ids of a list of objects, as a browser would get them.
from_json()
{
	node -p 'JSON.parse(fs.readFileSync(0)).map(({ id }) => id.trim()).join("\n")'
}

fetch_python()
{
	"$PYTHON" -m pip install -q --root-user-action=ignore --target "$1" "${python_packages[@]}"
}

use_python()
{
	PYTHONPATH=$(cached "recipes-python-$(digest <(echo "${python_packages[@]}"))" fetch_python)
	export PYTHONPATH=$PYTHONPATH:$TRIAL/python:$PWD
}

django()
{
	local app=("$PYTHON" "$RECIPES/django_app.py")

	use_python
	recipe settings.py
	recipe shop/models.py
	recipe shop/serializers.py
	touch shop/__init__.py
	# On the host, which has no device.
	"${app[@]}" check
	"${app[@]}" makemigrations shop
	"${app[@]}" migrate
	grep 'default=devsnowflake.next_id' shop/migrations/0001_initial.py
	on_module "${app[@]}" | from_json | recent_ids 3
	LAPTOP=1 "${app[@]}" | from_json | recent_ids 3 '*'

	sed -i '/ = .*Field(/d' shop/serializers.py
	LAPTOP=1 "${app[@]}" | grep -E '"id":[0-9]{19},"user":[0-9]{19}'
}

sqlalchemy()
{
	use_python
	recipe tables.py
	on_module "$PYTHON" "$RECIPES/sqlalchemy_app.py" | recent_ids 3
}

# Puts the frameworks and our jar in lib/, all through Maven.
use_java()
{
	local version mvn

	version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")
	cp "$RECIPES"/java/* .
	mvn=(mvn -q -B "-Dmaven.repo.local=$CACHE/maven" "-Ddevsnowflake.version=$version")
	"${mvn[@]}" install:install-file "-Dfile=$BUILD/dist/devsnowflake-$version.jar" \
		-DgroupId=devsnowflake -DartifactId=devsnowflake "-Dversion=$version" -Dpackaging=jar
	"${mvn[@]}" dependency:copy-dependencies -DoutputDirectory=lib
	export CLASSPATH='.:lib/*'
}

hibernate()
{
	use_java
	recipe SnowflakeId.java
	recipe Purchase.java
	javac -proc:none HibernateApp.java
	on_module "${JAVA[@]}" HibernateApp >out
	same "$(grep -E '^(kept|\w+ failed)' out)" 'kept [1, 2, 3]'
	tail -n 1 out | from_json | recent_ids 3

	sed -i 's/return true/return false/' SnowflakeId.java
	javac -proc:none SnowflakeId.java
	on_module "${JAVA[@]}" HibernateApp >out
	grep '^persist failed: .*detached entity' out
	grep '^save failed: .*OptimisticLock' out
}

mybatis_plus()
{
	use_java
	recipe IdConfig.java
	javac -proc:none IdConfig.java MybatisApp.java
	on_module "${JAVA[@]}" MybatisApp IdConfig | recent_ids 3

	# The built-in generator has the same layout, and a machine id that nobody gave it. To
	# guess one, it needs the guest to have a name that resolves.
	on_module sh -c 'busybox hostname localhost && exec "$@"' sh "${JAVA[@]}" MybatisApp |
		recent_ids 3 '!(1000)'
}

gorm()
{
	cp "$RECIPES"/go/* .
	recipe order.go
	tar -xf "$BUILD"/dist/devsnowflake-go-*.tar.gz
	go build -buildvcs=false -tags libsqlite3
	on_module ./app | from_json | recent_ids 3
}

fetch_node()
{
	npm install --prefix "$1" --no-save --no-audit --loglevel=error "${node_packages[@]}"
}

typeorm()
{
	local modules tsc app=("$RECIPES/with-mysql" mariadbd node app.js)

	modules=$(cached "recipes-node-$(digest <(echo "${node_packages[@]}"))" fetch_node)/node_modules
	tsc=("$modules/.bin/tsc" --strict --skipLibCheck --experimentalDecorators --target es2021 --module node16)
	mkdir node_modules
	ln -s "$modules"/* "$TRIAL/node/node_modules/devsnowflake" node_modules
	cp "$RECIPES/typeorm/app.js" .
	recipe order.ts
	"${tsc[@]}" order.ts
	on_module "${app[@]}" | from_json | recent_ids 3

	sed -i 's/= String(/= BigInt(/' order.js
	contains "$(fails on_module "${app[@]}" 2>&1)" 'Duplicate entry'
}

json_in_node()
{
	recipe json.js
	cat >>json.js <<-'END'
		const { configure, nextIds } = require('devsnowflake');
		configure({ layout: 'twitter' });
		console.log(toJson(nextIds(3).map((id) => ({ id }))));
	END
	NODE_PATH=$TRIAL/node/node_modules on_module node json.js | from_json | recent_ids 3
}

scenario 'Django and its REST framework, with the device and without' django
scenario SQLAlchemy sqlalchemy
scenario 'Hibernate, Spring Data and Jackson, with ids drawn and ids already set' hibernate
scenario 'MyBatis-Plus under Spring Boot' mybatis_plus
scenario 'GORM and encoding/json' gorm
scenario 'TypeORM on MariaDB, saving twice' typeorm
scenario 'JSON in Node' json_in_node
finish
