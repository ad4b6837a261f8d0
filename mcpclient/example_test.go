package mcpclient_test

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"

	"github.com/mcpctl/mcpctl/mcpclient"
)

//go:embed testdata/mcpctl.lock.json
var lock []byte

func Example() {
	client, err := mcpclient.Open("testdata/mcpctl.lock.json", nil)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	result, err := client.Call(context.Background(), "demo", "greet", json.RawMessage(`{"name": "world"}`))
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Text())
	// Output: Hello, world!
}

func ExampleStatusOf() {
	client, err := mcpclient.OpenBytes(lock, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	_, err = client.Call(context.Background(), "demo", "greet", json.RawMessage(`{"name": 7}`))
	switch mcpclient.StatusOf(err) {
	case mcpclient.StatusArguments:
		fmt.Println("correct the call:", err)
	case mcpclient.StatusNotSent:
		fmt.Println("safe to retry")
	case mcpclient.StatusUncertain:
		fmt.Println("it may have run")
	}
	// Output: correct the call: the arguments of demo/greet were rejected: at '/name': got number, want string
}

func ExampleFunc() {
	client, err := mcpclient.OpenBytes(lock, &mcpclient.Options{Name: "my-service", Version: "1.0"})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	type person struct {
		Name string `json:"name"`
	}
	greet := mcpclient.Func[person, string](client, "demo", "greet")
	fmt.Println(greet(context.Background(), person{"Go"}))
	// Output: Hello, Go! <nil>
}

func ExampleClient_ModelTools() {
	client, err := mcpclient.OpenBytes(lock, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	list, err := client.ModelTools(nil)
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, tool := range list.Tools {
		server, name, _ := list.Resolve(tool.Name)
		fmt.Printf("%s calls %s/%s: %s\n", tool.Name, server, name, tool.Description)
	}
	// Output:
	// demo_greet calls demo/greet: Greets a person by name.
	// demo_mcpctl_version calls demo/mcpctl.version: Returns the version of mcpctl.
}
