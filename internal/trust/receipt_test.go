package trust_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/trust"
	"github.com/mcpctl/mcpctl/state"
)

// However a receipt is damaged, a gateway starts, and serves no tool that the receipt does not name.
func FuzzADamagedReceiptWidensNothing(f *testing.F) {
	lockOf := func(tools ...string) *state.Lock {
		s := &state.Server{
			Launch:   state.Launch{Stdio: &state.Stdio{Command: "x"}},
			Policies: make(map[string]state.Policy),
			Catalog:  state.Catalog{Tools: make(state.Definitions)},
		}
		for _, name := range tools {
			s.Policies[name] = state.Policy{Timeout: state.Duration(time.Second), MaxOutput: 1}
			s.Catalog.Tools[name] = fmt.Appendf(nil, `{"name": %q, "inputSchema": {}}`, name)
		}
		return &state.Lock{Servers: map[string]*state.Server{"s": s}}
	}
	approved, widened := lockOf("read").Encode(), lockOf("read", "erase")
	if _, err := state.Decode(approved); err != nil {
		f.Fatal(err)
	}
	for _, text := range testdraw.Mutants(string(approved), 200) {
		f.Add([]byte(text))
	}
	f.Add([]byte{})
	f.Setenv("PATH", "") // without git, no branch vouches for the lock

	f.Fuzz(func(t *testing.T, kept []byte) {
		dir := t.TempDir()
		receipt, err := trust.ReceiptFor(filepath.Join(dir, state.FileName), environ.Env{"MCPCTL_STATE_DIR=" + dir})
		if err != nil {
			t.Fatal(err)
		}
		path := receipt.Path()
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o700), os.WriteFile(path, kept, 0o600)); err != nil {
			t.Fatal(err)
		}
		served, withheld, err := receipt.Admit(t.Context(), widened, widened.Encode())
		if err != nil {
			t.Fatal(err)
		}
		tools := cmp.Or(served.Servers["s"], new(state.Server)).Policies
		if _, erases := tools["erase"]; !bytes.Contains(kept, []byte("erase")) && (erases || withheld == nil) {
			t.Errorf("served %v, and withheld %q", tools, withheld)
		}
		if _, reads := tools["read"]; bytes.Equal(kept, approved) && !reads {
			t.Errorf("the whole receipt withholds %q", withheld)
		}
	})
}
