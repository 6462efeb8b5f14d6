module probe

go 1.19

require devsnowflake v0.0.0

replace devsnowflake => ../../../userspace/bindings/go
