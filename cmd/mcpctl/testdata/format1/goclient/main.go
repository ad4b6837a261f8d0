// Goclient calls the demo server through the gate, with a lock that is built into it.
// It needs mcpctl on PATH, which is that server.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"

	"github.com/mcpctl/mcpctl/mcpclient"
)

//go:embed mcpctl.lock.json
var lock []byte

type person struct {
	Name string `json:"name"`
}

type release struct {
	Version string `json:"version"`
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatalf("%v (%s)", err, mcpclient.StatusOf(err))
	}
}

func run(ctx context.Context) error {
	client, err := mcpclient.OpenBytes(lock, &mcpclient.Options{Name: "goclient", Version: "1"})
	if err != nil {
		return err
	}
	defer client.Close()

	greet := mcpclient.Func[person, string](client, "demo", "greet")
	version := mcpclient.Func[struct{}, release](client, "demo", "mcpctl.version")

	r, err := version(ctx, struct{}{})
	if err != nil {
		return err
	}
	greeting, err := greet(ctx, person{"mcpctl " + r.Version})
	if err != nil {
		return err
	}
	fmt.Println(greeting)
	return nil
}
