package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/images"
)

func newMirror() *cobra.Command {
	var mirroring oci.Mirroring
	var options fetch.Options
	var nodeOS []string
	command := &cobra.Command{
		Use:   "mirror DIR",
		Short: "Copy a bundle's images to its image mirror",
		Long: `Copy the images of a bundle or a site made with --image-mirror from their sources to
the mirror, with Docker's credentials. What is there already is skipped, so a run that
was cut off resumes. DIR may be oci://HOST/REPO:TAG or oci-layout:PATH[:TAG].

A tag that is there may gain platforms, and changes in no other way without --force. If
one would, or an image lacks a --platform, it exits 2 and copies nothing.

One image that fails stops no other. Exits 3 if any did, and lists them all.`,
		Example: `  aicr mirror bundle --dry-run
  aicr mirror bundle --to oci-layout:/media/disk/images --platform linux/amd64
  aicr mirror bundle --from oci-layout:/media/disk/images`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options.Progress = command.ErrOrStderr()
			fetcher := fetch.New(options)
			defer fetcher.Close()
			if err := problem.Join(fetch.Check(options), mirroring.Check()); err != nil {
				return err
			}
			fetcher.ExpectLargeBlobs()
			mirroring.Network = fetcher.Registries()
			return withFolder(command, fetcher, args[0], func(dir, _ string) error {
				cargo, err := images.ReadCargo(dir, args[0], nodeOS)
				if err != nil {
					return err
				}
				return mirror(command, mirroring, cargo)
			})
		},
	}
	flags := command.Flags()
	flags.Var(layoutFlag{&mirroring.To}, "to", "write to `oci-layout:PATH` instead of the mirror")
	flags.Var(layoutFlag{&mirroring.From}, "from", "read from `oci-layout:PATH` instead of the sources")
	flags.StringSliceVar(&mirroring.Platforms, "platform", nil, "copy only this `OS/ARCH` of each index that is not named by its digest (default all)")
	addNodeOS(flags, &nodeOS)
	flags.BoolVar(&mirroring.Force, "force", false, "move tags that hold other bytes, even if they lose platforms")
	flags.BoolVar(&mirroring.DryRun, "dry-run", false, "write nothing, and print what would be copied, with sizes")
	addRegistryFlags(flags, &options)
	return command
}

// layoutFlag takes oci-layout:PATH, and keeps the path.
type layoutFlag struct{ path *string }

func (l layoutFlag) String() string { return *l.path }
func (l layoutFlag) Type() string   { return "string" }

func (l layoutFlag) Set(text string) error {
	path, isLayout := strings.CutPrefix(text, oci.LayoutScheme)
	if *l.path = path; !isLayout || path == "" {
		return errors.New("write oci-layout:PATH; the registries are those that the bundle records")
	}
	return nil
}

func mirror(command *cobra.Command, mirroring oci.Mirroring, cargo images.Cargo) error {
	tell(command, "warning", cargo.Warnings)
	progress := &copyProgress{out: command.ErrOrStderr(), total: len(cargo.Routes), lastLine: time.Now()}
	if mirroring.DryRun {
		progress.out = io.Discard
	}
	mirroring.Done, mirroring.Sent = progress.done, progress.sent
	outcomes, err := mirroring.Copy(command.Context(), cargo.Routes)
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	verb, failures := "copied", cargo.Lacking
	if mirroring.DryRun {
		verb = "to copy"
		fmt.Fprintln(table, "SIZE\tTO COPY\tIMAGE")
	}
	var copied, there int
	var size int64
	for _, outcome := range outcomes {
		switch {
		case outcome.Err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", outcome.Source, outcome.Err))
			continue
		case outcome.WasThere:
			there++
		default:
			copied, size = copied+1, size+outcome.Missing
		}
		if outcome.IsHidden {
			tell(command, "warning", []string{"not checked: what " + outcome.Mirror.Name() + " has, so all counts as missing; either that repository does not exist yet, or you need docker login"})
		}
		if mirroring.DryRun {
			fmt.Fprintf(table, "%s\t%s\t%s -> %s\n", markup.Size(outcome.Size), markup.Size(outcome.Missing), outcome.Source, cmp.Or(mirroring.To, outcome.Mirror.String()))
		}
	}
	fmt.Fprintf(table, "%s %s (%s), %d there already, %d failed.\n", markup.Count(copied, "image"), verb, markup.Size(size), there, len(failures))
	return cmp.Or(table.Flush(), errors.Join(failures...))
}

// copyProgress writes a line for each image, and one every few seconds while none ends.
type copyProgress struct {
	out   io.Writer
	total int

	mutex    sync.Mutex
	ended    int
	bytes    int64
	lastLine time.Time
}

func (p *copyProgress) done(outcome oci.Outcome) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	state := "copied, " + markup.Size(outcome.Missing)
	if outcome.Err != nil {
		state = "failed"
	} else if outcome.WasThere {
		state = "there already"
	}
	p.ended++
	p.say(outcome.Source.String() + ": " + state)
}

func (p *copyProgress) sent(bytes int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bytes += bytes; time.Since(p.lastLine) > 5*time.Second {
		p.say(markup.Size(p.bytes) + " so far")
	}
}

func (p *copyProgress) say(line string) {
	p.lastLine = time.Now()
	fmt.Fprintf(p.out, "[%d/%d] %s\n", p.ended, p.total, line)
}
