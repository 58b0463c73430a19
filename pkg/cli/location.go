package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// withFolder runs use with the folder that an argument names: itself, or for
// oci:// and oci-layout: a temporary one with that artifact's files, and then its digest.
func withFolder(command *cobra.Command, fetcher *fetch.Client, argument string, use func(dir, digest string) error) error {
	if !oci.IsLocation(argument) {
		return use(argument, "")
	}
	dir, digest, err := oci.Unpack(command.Context(), fetcher.Registries(), argument)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Fprintf(command.ErrOrStderr(), "reading %s\n", digest)
	return use(dir, digest)
}

// addRegistryFlags is addFetchFlags for a command that reaches only registries.
func addRegistryFlags(flags *pflag.FlagSet, options *fetch.Options) {
	flags.BoolVar(&options.PlainHTTP, "plain-http", false, "speak HTTP instead of HTTPS to OCI registries")
	flags.StringVar(&options.CAFile, "ca-file", "", "also trust the certificate authorities in this PEM `FILE`")
}
