package allow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/clients/importer"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// Write adds a block for each tool at the end of a server's block. The rest of the file stays as it is, byte for byte.
func Write(ctx context.Context, path, server string, tools []Tool) error {
	stored, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	source, err := textfile.Decode(stored)
	if err != nil {
		return err
	}
	source, err = insert(path, source, server, tools)
	if err != nil {
		return err
	}
	return atomicfile.Swap(ctx, path, stored, textfile.EncodeLike(stored, source))
}

func insert(path string, source []byte, server string, tools []Tool) ([]byte, error) {
	block, err := serverBlock(path, source, server)
	if err != nil {
		return nil, err
	}
	eol := "\n"
	if bytes.Contains(source, []byte("\r\n")) {
		eol = "\r\n"
	}
	// The closing brace keeps its indentation, and a block that has blocks has its first on a line of its own.
	open, closing := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	closing -= len(indentBefore(source, closing))
	indent := indentBefore(source, block.Body.Blocks[0].TypeRange.Start.Byte)
	outer := indentBefore(source, block.TypeRange.Start.Byte)

	body := strings.Replace(string(source[open:closing]), indent+"# "+importer.Placeholder(server)+eol, "", 1)
	var b strings.Builder
	b.WriteString(strings.TrimRight(body, "\r\n") + eol)
	for _, t := range tools {
		b.WriteString(eol)
		for line := range strings.Lines(importer.AllowBlock(t.Name, t.Definition, t.Hints.Effects())) {
			text, isInner := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "  ")
			if isInner {
				text = strings.TrimPrefix(indent, outer) + text
			}
			b.WriteString(indent + text + eol)
		}
	}
	edited := slices.Concat(source[:open], []byte(b.String()), source[closing:])
	return edited, checkLabels(path, edited, server, tools)
}

// indentBefore returns the spaces and tabs that come right before an offset.
func indentBefore(source []byte, offset int) string {
	return string(source[len(bytes.TrimRight(source[:offset], " \t")):offset])
}

func serverBlock(path string, source []byte, server string) (*hclsyntax.Block, error) {
	// This holds the text to the limits of a configuration, which the parser alone has none of.
	if _, err := hclconfig.Format(path, source); err != nil {
		return nil, err
	}
	file, _ := hclsyntax.ParseConfig(source, path, hcl.InitialPos)
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if block.Type == "server" && slices.Equal(block.Labels, []string{server}) && len(block.Body.Blocks) > 0 {
			return block, nil
		}
	}
	return nil, atomicfile.ErrChanged
}

// checkLabels makes sure that each name, which is a server's text, has become the label of one block.
func checkLabels(path string, source []byte, server string, tools []Tool) error {
	block, err := serverBlock(path, source, server)
	if err != nil {
		return errors.Join(errors.New("the blocks would not be valid there"), err)
	}
	count := make(map[string]int)
	for _, nested := range block.Body.Blocks {
		if nested.Type == "allow" && len(nested.Labels) == 1 {
			count[nested.Labels[0]]++
		}
	}
	for _, t := range tools {
		if count[t.Name] != 1 {
			return fmt.Errorf("it would have %d blocks for the tool %q", count[t.Name], t.Name)
		}
	}
	return nil
}
