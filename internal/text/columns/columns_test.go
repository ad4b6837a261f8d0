package columns_test

import (
	"fmt"

	"github.com/mcpctl/mcpctl/internal/text/columns"
)

func ExampleFormat() {
	fmt.Printf("%s", columns.Format("| ", [][]string{{"read", "two\nlines"}, {"::error", "::x"}, {"write", ""}}))
	// Output:
	// | read     two\nlines
	// | \u003a\u003aerror  ::x
	// | write
}
