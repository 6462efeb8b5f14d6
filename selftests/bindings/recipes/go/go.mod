module app

go 1.19

require (
	devsnowflake v0.0.0
	gorm.io/driver/sqlite v1.5.4
	gorm.io/gorm v1.25.12
)

require (
	github.com/jinzhu/inflection v1.0.0 // indirect
	github.com/jinzhu/now v1.1.5 // indirect
	github.com/mattn/go-sqlite3 v1.14.17 // indirect
	golang.org/x/text v0.14.0 // indirect
)

replace devsnowflake => ./devsnowflake
