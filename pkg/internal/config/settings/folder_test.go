package settings

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func TestFindTakesTheFileThatIsAboutAFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, map[string]string{
		".git/HEAD":         "",
		"aicr.yaml":         "spec: {bundle: {output: {target: gpu}}}",
		"team/aicr.yaml":    "spec: {bundle: {output: {target: deep/out}}}",
		"by-hand/aicr.yaml": "spec: {check: {kubeVersion: 1.33}}",
		"apps/aicr.yaml":    "{apiVersion: argoproj.io/v1alpha1, kind: Application}",
		"broken/aicr.yaml":  "spec: [",
		"gpu/own/aicr.yaml": "spec: {bundle: {output: {target: out}}}",
	})
	for dir, want := range map[string]string{
		"gpu": "aicr.yaml", ".": "aicr.yaml", "before": "", "team/deep/out": "team/aicr.yaml", "team/other": "",
		"by-hand": "by-hand/aicr.yaml", "apps": "", "broken/out": "broken/aicr.yaml", "oci://registry.example.com/gpu:1": "",
		"gpu/001-web": "aicr.yaml", "team/deep/out/clusters/a": "team/aicr.yaml", "gpu/own/out": "gpu/own/aicr.yaml", "by-hand/apps": "",
	} {
		assert.Equal(t, filepath.FromSlash(want), Find(dir), dir)
	}
}

func TestFindGoesByKeysAndTakesWhatItCannotRead(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, isSettings := range map[string]bool{
		"spec: {}\n# add new componentRefs to recipe.yaml":              true,
		"spec: {bundle: {deployment: {setJSON: ['a:b={\"kind\":1}']}}}": true,
		"# componentRefs\nspec: {chek: {kind: a}}":                      true,
		"# componentRefs: and kind: are a recipe's\nspec: [":            true,
		"kind: AICRconfig":                          true,
		"kind: AICRConfig\nspec: [":                 true,
		"spec: {}\n---\nspec: {}":                   true,
		"kind: \xff":                                true,
		"# no AICRConfig\nkind: Application":        false,
		"kind: Application\n---\nkind: AppProject":  false,
		"kind: ConfigMap\ndata: {{ .Values.a }}: [": false,
		"componentRefs: []":                         false,
	} {
		write(t, map[string]string{FileName: text})
		assert.Equal(t, isSettings, Find(".") == FileName, text)
	}
	require.NoError(t, os.Remove(FileName))
	require.NoError(t, os.Mkdir(FileName, 0o755))
	assert.Equal(t, FileName, Find("."))
}

func TestNearestLooksUpwardsWithinTheClone(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	t.Chdir(top)
	write(t, map[string]string{
		"aicr.yaml": "", "plain/a": "", "bare/.git/HEAD": "", "bare/apps/a": "",
		"clone/.git/HEAD": "", "clone/aicr.yaml": "", "clone/apps/aicr.yaml": "kind: Application", "clone/apps/web/a": "", "clone/team/aicr.yaml": "",
	})
	require.NoError(t, os.Symlink("clone/apps", "link"))
	for dir, want := range map[string]string{
		".": "aicr.yaml", "plain": "", "bare/apps": "", "clone/apps/web": "../../aicr.yaml", "clone/team": "aicr.yaml", "link": top + "/clone/aicr.yaml",
	} {
		t.Chdir(filepath.Join(top, dir))
		assert.Equal(t, filepath.FromSlash(want), Nearest(), dir)
	}
}
