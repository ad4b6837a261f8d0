package batch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// Text returns what --text gives for a result, and says which other kinds of content that leaves out.
// It is an error if that is all of it: the caller then prints the whole result, so that nothing is lost.
func Text(result *mcpclient.Result) (text, others string, err error) {
	texts, kinds := result.Texts(), []string{}
	_ = exact.Read(exact.Lookup(result.Raw, "content"), func(reader *exact.Reader) error { // no array, no content
		_, err := reader.Array(func() error {
			block, err := reader.Value()
			kinds = append(kinds, exact.Text(exact.Lookup(block, "type")))
			return err
		})
		return err
	}, exact.Lenient)
	known := slices.DeleteFunc([]string{"image", "audio", "resource", "resource_link"}, func(kind string) bool {
		return !slices.Contains(kinds, kind)
	})
	if len(kinds) > len(texts) {
		others = cmp.Or(strings.Join(known, " and "), "other") + " content"
	}

	switch {
	case len(kinds) == 0 && result.Structured() != nil:
		return string(exact.Compact(result.Structured())), "", nil
	case texts == nil && others != "":
		reason := "the tool ran, but its result has only " + others + ", so it is given whole in spite of --text"
		return "", others, &mcpclient.Error{Status: mcpclient.StatusUncertain, Reason: reason}
	}
	return strings.Join(texts, "\n"), others, nil
}
