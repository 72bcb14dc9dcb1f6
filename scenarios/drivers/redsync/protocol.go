package main

import (
	"encoding/json"
	"log"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// settings is the init request. RenewEveryMs is 0 for a fixed lease.
type settings struct {
	ID           int64    `json:"id"`
	Topology     string   `json:"topology"`
	Redis        []string `json:"redis"`
	Password     string   `json:"password"`
	LeaseMs      int64    `json:"lease_ms"`
	RenewEveryMs int64    `json:"renew_every_ms"`
	TimeoutMs    int64    `json:"timeout_ms"`
	RetryEveryMs int64    `json:"retry_every_ms"`
}

// call is any other request.
type call struct {
	ID     int64  `json:"id"`
	Op     string `json:"op"`
	Thread int    `json:"thread"`
	Lock   string `json:"lock"`
	Key    string `json:"key"`
	Depth  int    `json:"depth"`
	WaitMs int64  `json:"wait_ms"`
}

// message is a reply or an event.
type message map[string]any

var output sync.Mutex

func send(m message) {
	output.Lock()
	defer output.Unlock()
	m["at_ms"] = monotonicMs(time.Now())
	if err := json.NewEncoder(os.Stdout).Encode(m); err != nil {
		log.Fatal(err)
	}
}

func answer(id int64, reply message) {
	reply["id"] = id
	send(reply)
}

// monotonicMs gives t on CLOCK_MONOTONIC, which the time package reads but doesn't show.
func monotonicMs(t time.Time) float64 {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_MONOTONIC, &now); err != nil {
		log.Fatal(err)
	}
	return float64(now.Nano()+time.Until(t).Nanoseconds()) / 1e6
}

func milliseconds(count int64) time.Duration {
	return time.Duration(count) * time.Millisecond
}
