// SPDX-License-Identifier: GPL-2.0-only

package main

import (
	"encoding/json"
	"log"
	"os"

	"gorm.io/driver/sqlite"
	"gorm.io/gorm"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	db, err := gorm.Open(sqlite.Open(":memory:"))
	check(err)
	check(openIDs())

	check(db.AutoMigrate(&Order{}))
	check(db.Create(&Order{}).Error)
	check(db.Create(make([]Order, 2)).Error)

	var orders []Order
	check(db.Order("id").Find(&orders).Error)
	check(json.NewEncoder(os.Stdout).Encode(orders))
}
