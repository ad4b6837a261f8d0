//go:build linux && (amd64 || arm64)

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// childFlag, as the first argument, makes the test binary play a server.
const childFlag = "-play"

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == childFlag {
		if err := play(os.Args[2], os.Args[3:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			unix.Exit(1)
		}
		unix.Exit(0)
	}
	// mcpctl does this before it starts any child.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		panic(err)
	}
	m.Run()
}

func play(role string, args []string) error {
	switch role {
	case "attempt":
		var f fixtures
		if err := json.Unmarshal([]byte(args[1]), &f); err != nil {
			return err
		}
		return attempts()[args[0]](f)
	case "sleep": // for long enough to fail a test, but not for ever
		signal.Ignore(syscall.SIGTERM, syscall.SIGHUP)
		fmt.Println(os.Getpid())
		time.Sleep(time.Minute)
		return nil
	case "detach":
		return detach()
	case "host":
		return hostSandbox(args[0])
	case "dial":
		return greet(args[0])
	case "crowd":
		return connectAtOnce(args[0])
	case "get":
		return errors.Join(get(args[0]), os.Stdout.Close(), drain(os.Stdin))
	default:
		return fmt.Errorf("no role %q", role)
	}
}

func drain(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}

// detach leaves an orphan in a session of its own, and waits for the end of its input.
func detach() error {
	cmd := exec.Command("/bin/sh", "-c", `"$0" `+childFlag+` sleep &`, os.Args[0])
	cmd.Stdout, cmd.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
	return errors.Join(cmd.Run(), drain(os.Stdin))
}

// greet prints all that a host says.
func greet(address string) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = io.Copy(os.Stdout, conn)
	return err
}

// get prints the reply to a request that carries $TOKEN.
func get(url string) error {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("TOKEN"))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, err = io.Copy(os.Stdout, reply.Body)
	return err
}
