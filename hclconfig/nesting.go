package hclconfig

import (
	"bytes"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A nesting holds the brackets that are open at a token, after a level for the text itself.
type nesting []level

// The counts of a level include those of the levels around it.
type level struct {
	closer    hclsyntax.TokenType
	lines     bool // a line break ends an expression
	depth     int  // brackets, and the if and for directives of templates
	operators int  // in the expression so far
	inherited int  // the part of operators that comes from the levels around it
}

// after returns the nesting that follows a token.
func (n nesting) after(token hclsyntax.Token, rest hclsyntax.Tokens) nesting {
	inner := &n[len(n)-1]
	switch token.Type {
	case inner.closer:
		return n[:len(n)-1]
	case hclsyntax.TokenOParen:
		return n.open(hclsyntax.TokenCParen, false)
	case hclsyntax.TokenOBrack:
		inner.operators++ // it may be an index
		return n.open(hclsyntax.TokenCBrack, false)
	case hclsyntax.TokenOBrace:
		return n.open(hclsyntax.TokenCBrace, keyword(rest) != "for")
	case hclsyntax.TokenTemplateInterp:
		return n.open(hclsyntax.TokenTemplateSeqEnd, false)
	case hclsyntax.TokenTemplateControl:
		switch keyword(rest) {
		case "if", "for":
			inner.depth++
		case "endif", "endfor":
			inner.depth = max(inner.depth-1, len(n)-1)
		}
		return n.open(hclsyntax.TokenTemplateSeqEnd, false)
	case hclsyntax.TokenComma:
		inner.operators = inner.inherited
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if inner.lines && bytes.HasSuffix(token.Bytes, []byte("\n")) {
			inner.operators = inner.inherited
		}
	case hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq,
		hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenBang, hclsyntax.TokenQuestion:
		inner.operators++
	}
	return n
}

func (n nesting) open(closer hclsyntax.TokenType, lines bool) nesting {
	outer := n[len(n)-1]
	return append(n, level{
		closer:    closer,
		lines:     lines,
		depth:     outer.depth + 1,
		operators: outer.operators,
		inherited: outer.operators,
	})
}

// keyword returns the identifier that the tokens start with, or "".
func keyword(tokens hclsyntax.Tokens) string {
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		case hclsyntax.TokenIdent:
			return string(token.Bytes)
		default:
			return ""
		}
	}
	return ""
}
