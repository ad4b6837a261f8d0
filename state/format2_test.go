package state_test

import (
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/state"
)

// testdata/v2.lock.json is never edited either. A member that it lacks needs a new format.
func frozenFormat2(t testing.TB) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/v2.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestFormat2IsFrozen(t *testing.T) {
	content := frozenFormat2(t)
	lock, err := state.Decode(content)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(content), string(lock.Encode())); diff != "" {
		t.Error(diff)
	}
	used := make(map[string]bool)
	noteFields(reflect.ValueOf(lock), used)
	for field, isUsed := range used {
		if !isUsed {
			t.Errorf("the frozen lock does not use %s", field)
		}
	}
}

// noteFields records, for each field of the model that a value reaches, whether it is set anywhere.
func noteFields(value reflect.Value, used map[string]bool) {
	switch value.Kind() {
	case reflect.Pointer:
		noteFields(value.Elem(), used)
	case reflect.Map, reflect.Slice:
		for _, element := range value.Seq2() {
			noteFields(element, used)
		}
	case reflect.Struct:
		for field, member := range value.Fields() {
			if field.IsExported() {
				name := value.Type().Name() + "." + field.Name
				used[name] = used[name] || !member.IsZero()
				noteFields(member, used)
			}
		}
	}
}
