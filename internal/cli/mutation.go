package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/model/address"
)

func mutationFlag() cli.Flag {
	return &cli.GenericFlag{
		Name:        "allow-mutation",
		Usage:       "make tools that change something available; with =SERVER or =SERVER/TOOL, only those",
		Value:       new(mutable),
		HideDefault: true,
	}
}

// mutable is the value of --allow-mutation, which may stand bare and may be repeated.
type mutable struct {
	all  bool
	only []string
}

func mutableOf(cmd *cli.Command) mutable {
	m, _ := cmd.Value("allow-mutation").(mutable)
	return m
}

func (m *mutable) Set(value string) error {
	if value == "true" || value == "false" || value == "1" || value == "0" {
		m.all, _ = strconv.ParseBool(value)
		return nil
	}
	server, tool, hasTool := strings.Cut(value, "/")
	if !address.IsValid(strings.ReplaceAll(server, "*", "x")) || hasTool && tool == "" {
		return errors.New("write one SERVER or SERVER/TOOL after the =, and repeat the flag for more")
	}
	m.only = append(m.only, value)
	return nil
}

func (m *mutable) String() string { return "" }
func (m *mutable) Get() any       { return *m }
func (*mutable) IsBoolFlag() bool { return true }
