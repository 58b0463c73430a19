package main

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helm"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/terraform"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/cli"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

// listAPI prints a line for each function and constant, and for each type,
// field and method that a caller can reach from them.
func listAPI() {
	api := surface{}
	for name, function := range map[string]any{
		"bundler.Bundle": bundler.Bundle, "bundler.Components": bundler.Components, "bundler.Deployers": bundler.Deployers, "bundler.Explain": bundler.Explain,
		"localformat.Assemble": localformat.Assemble, "localformat.Folders": localformat.Folders, "localformat.Number": localformat.Number,
		"argocd.Files": argocd.Files, "helm.Files": helm.Files, "terraform.Module": terraform.Module, "terraform.Parent": terraform.Parent,
		"recipe.Parse": recipe.Parse, "cli.Main": cli.Main,
	} {
		api.member(name, reflect.TypeOf(function))
	}
	api.member("recipe.Criteria", reflect.TypeFor[recipe.Criteria]())
	for name, constant := range map[string]any{
		"localformat.ValuesFile": localformat.ValuesFile, "terraform.FileName": terraform.FileName,
		"recipe.ManifestsOnly": recipe.ManifestsOnly, "recipe.RepositoryChart": recipe.RepositoryChart, "recipe.GitChart": recipe.GitChart,
		"recipe.LocalChart": recipe.LocalChart, "recipe.GitKustomization": recipe.GitKustomization, "recipe.LocalKustomization": recipe.LocalKustomization,
	} {
		api[fmt.Sprint(name, " = ", constant)] = true
	}
	fmt.Println(strings.Join(slices.Sorted(maps.Keys(api)), "\n"))
}

type surface map[string]bool

func (s surface) member(name string, t reflect.Type) {
	// A type argument is spelt with its import path, and an internal package may move.
	shown := t.String()
	for strings.Contains(shown, "github.com/") {
		before, path, _ := strings.Cut(shown, "github.com/")
		end := strings.IndexAny(path, ",]")
		shown = before + path[strings.LastIndex(path[:end], "/")+1:]
	}
	s[name+" "+shown] = true
	s.reach(t)
}

func (s surface) reach(t reflect.Type) {
	isOurs := strings.HasPrefix(t.PkgPath(), "github.com/aicr-bundler/")
	if t.Name() != "" && !isOurs {
		return
	}
	if isOurs {
		line := "type " + t.String() + " " + t.Kind().String()
		if s[line] {
			return
		}
		if s[line] = true; t.Comparable() {
			s["comparable "+t.String()] = true
		}
		for _, receiver := range []reflect.Type{t, reflect.PointerTo(t)} {
			for method := range receiver.Methods() {
				if _, onValue := t.MethodByName(method.Name); receiver == t || !onValue {
					s.member(t.String()+"."+method.Name, method.Type)
				}
			}
		}
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		s.reach(t.Elem())
	case reflect.Func:
		for _, parameter := range slices.Concat(slices.Collect(t.Ins()), slices.Collect(t.Outs())) {
			s.reach(parameter)
		}
	case reflect.Struct:
		s.fields(t.String(), t)
	}
}

func (s surface) fields(owner string, t reflect.Type) {
	for field := range t.Fields() {
		if name := owner + "." + field.Name; field.IsExported() && field.Type.Kind() == reflect.Struct && field.Type.Name() == "" {
			s.fields(name, field.Type)
		} else if field.IsExported() {
			s.member(name, field.Type)
		}
	}
}
