package hclconfig

import (
	"bytes"
	"io"
	"os"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
)

// readFile stops at the limit, since a link may lead to a file without an end.
func readFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, &os.PathError{Op: "read", Path: name, Err: errFileTooLarge}
	}
	return textfile.Decode(data)
}

// parse returns the body of a file in HCL's own syntax, with its expressions metered.
func (l *loader) parse(name string, source []byte) hcl.Body {
	// A heredoc must not depend on how git checked the file out.
	source = bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n"))
	l.sources[name] = source
	l.checkSource(name, source, true)
	if l.stopped {
		return hcl.EmptyBody()
	}
	file, diags := hclsyntax.ParseConfig(source, name, hcl.InitialPos)
	l.report(diags...)
	l.broken[name] = diags.HasErrors()
	l.instrument(file.Body.(*hclsyntax.Body))
	return file.Body
}

// parseExpression is parse for one expression. Its syntax errors are left to the caller.
func (l *loader) parseExpression(name string, source []byte) (hcl.Expression, hcl.Diagnostics) {
	l.checkSource(name, source, false)
	if l.stopped {
		return hcl.StaticExpr(cty.DynamicVal, hcl.Range{}), nil
	}
	expr, diags := hclsyntax.ParseExpression(source, name, hcl.InitialPos)
	l.instrument(expr)
	return l.metered(expr, copied), diags
}

// parseJSON is parse for HCL's JSON syntax, whose values are constants to us.
func (l *loader) parseJSON(name string, source []byte) hcl.Body {
	l.sources[name] = source
	l.at = hcl.Range{Filename: name, Start: hcl.InitialPos}
	err := l.chargeJSON(source)
	// HCL words a syntax error better, but it reads on after one, to any depth.
	const harmless = 64 << 10
	if err != nil && len(source) > harmless {
		l.errorAt(l.at, "Invalid JSON", "It cannot be read: %s.", exact.Explain(err))
		return hcl.EmptyBody()
	}
	if l.stopped {
		return hcl.EmptyBody()
	}
	file, diags := hcljson.Parse(source, name)
	l.report(diags...)
	return file.Body
}

// checkSource stops the loader if a text is past a limit. lines is whether a line break ends an expression in it.
func (l *loader) checkSource(name string, source []byte, lines bool) {
	if len(source) > maxFileSize || pieces(source) > maxPieces {
		l.stop(fileLimit, hcl.Range{Filename: name, Start: hcl.InitialPos})
	}
	if l.stopped {
		return
	}
	tokens, _ := hclsyntax.LexConfig(source, name, hcl.InitialPos) // the parser reports the same
	open := nesting{{lines: lines}}
	for i, token := range tokens {
		open = open.after(token, tokens[i+1:])
		switch inner := open[len(open)-1]; {
		case inner.depth > exact.MaxDepth:
			l.stop(depthLimit, token.Range)
		case inner.operators > maxOperators:
			l.stop(operatorLimit, token.Range)
		case token.Type == hclsyntax.TokenNumberLit && outOfRange(string(token.Bytes)):
			l.stop(numberLimit, token.Range)
		}
		if l.stopped {
			return
		}
	}
}

// pieces counts the words, signs and line breaks of a text. It is a cheap estimate of its tokens.
func pieces(source []byte) int {
	count := 0
	inWord := false
	for _, r := range string(source) {
		isWordPart := unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_'
		if r != ' ' && (!isWordPart || !inWord) {
			count++
		}
		inWord = isWordPart
	}
	return count
}
