// Checks that lock and unlock calls are linearizable, with Porcupine and the model of a mutex.
// Each line of standard input is "CLIENT IS_LOCK CALL RETURN". It prints the seconds that the check
// alone took.
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

var mutex = porcupine.Model{
	Init: func() any { return false },
	Step: func(held, isLock, _ any) (bool, any) { return held != isLock, isLock },
}

func readCalls(input io.Reader) []porcupine.Operation {
	var calls []porcupine.Operation
	for {
		var call porcupine.Operation
		var isLock bool
		_, err := fmt.Fscanln(input, &call.ClientId, &isLock, &call.Call, &call.Return)
		if err == io.EOF {
			return calls
		}
		if err != nil {
			log.Fatal(err)
		}
		call.Input = isLock
		calls = append(calls, call)
	}
}

func main() {
	calls := readCalls(bufio.NewReader(os.Stdin))
	start := time.Now()
	if !porcupine.CheckOperations(mutex, calls) {
		log.Fatal("the calls are not linearizable")
	}
	fmt.Println(time.Since(start).Seconds())
}
