package format

import (
	"go/ast"
	"go/constant"
	goparser "go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"testing"
)

// A pattern is compiled on first use, so only this test finds a syntax error in one that no fixture reaches.
func TestEveryPatternCompiles(t *testing.T) {
	paths, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	fileSet := token.NewFileSet()
	var files []*ast.File
	for _, path := range paths {
		file, err := goparser.ParseFile(fileSet, path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	// The checker evaluates constant expressions even though it cannot resolve imports.
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	config := types.Config{Error: func(error) {}}
	_, _ = config.Check("format", fileSet, files, info)

	patternCount := 0
	for expression := range info.Types {
		call, ok := expression.(*ast.CallExpr)
		if !ok || types.ExprString(call.Fun) != "newPattern" {
			continue
		}
		patternCount++
		source := info.Types[call.Args[0]].Value
		if source == nil {
			t.Errorf("%s: got a computed pattern, expected a constant", fileSet.Position(call.Pos()))
		} else if _, err := regexp.Compile(constant.StringVal(source)); err != nil {
			t.Errorf("%s: got error %v, expected a valid pattern", fileSet.Position(call.Pos()), err)
		}
	}
	if patternCount == 0 {
		t.Error("got no call of newPattern, expected at least one")
	}
}
