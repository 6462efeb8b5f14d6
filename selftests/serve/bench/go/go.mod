module bench

go 1.19

require (
	devsnowflake v0.0.0
	github.com/bwmarrin/snowflake v0.3.0
)

replace devsnowflake => ../../../../userspace/bindings/go
