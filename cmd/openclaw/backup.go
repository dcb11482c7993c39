package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/backup"
	"github.com/openclaw-go/openclaw/adapters/control"
)

func backupCommand(a *app) *cobra.Command {
	var asJSON bool
	cmd := group("backup", "Make, check and restore copies of the log, config, credentials and workspaces",
		backupCreateCommand(a, &asJSON), backupVerifyCommand(&asJSON), backupRestoreCommand(a, &asJSON), backupReleaseCommand(a, &asJSON))
	cmd.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

// jsonOrLines prints a result as JSON, or else the lines that tell it.
func jsonOrLines(w io.Writer, asJSON bool, result any, lines ...string) error {
	if asJSON {
		return printJSON(w, result)
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(harmlessLine(line) + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func backupCreateCommand(a *app, asJSON *bool) *cobra.Command {
	var options backup.Options
	cmd := &cobra.Command{
		Use:     "create",
		Short:   "Write an archive, whether or not the gateway is running",
		Example: "  openclaw backup create --output ~/backups/ --verify",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			output, err := filepath.Abs(cmp.Or(options.Output, "."))
			if err != nil {
				return err
			}
			if options.Output == "" && strings.HasPrefix(output+"/", a.paths.StateDir+"/") {
				output = a.paths.Home
			} else if strings.HasSuffix(options.Output, "/") {
				output += "/"
			}
			options.Output = output
			return stream(cmd, a, control.Backup, options, func(w io.Writer, created backup.Created) error {
				verb := "Wrote "
				if created.DryRun {
					verb = "Would write "
				} else if created.Verified {
					verb = "Wrote and verified "
				}
				lines := []string{verb + created.ArchivePath}
				for _, asset := range created.Assets {
					lines = append(lines, fmt.Sprintf("  %-11s %s", asset.Kind, asset.SourcePath))
				}
				return jsonOrLines(w, *asJSON, created, lines...)
			})
		},
	}
	set := cmd.Flags()
	set.StringVarP(&options.Output, "output", "o", "", "the archive, or a folder for it (default: the current folder)")
	set.BoolVar(&options.Verify, "verify", false, "check the archive before it gets its name")
	set.BoolVar(&options.DryRun, "dry-run", false, "list what would be backed up")
	set.BoolVar(&options.OnlyConfig, "only-config", false, "take only the config and the files that it reads")
	set.BoolVar(&options.NoWorkspace, "no-include-workspace", false, "leave the workspaces out")
	return cmd
}

func backupVerifyCommand(asJSON *bool) *cobra.Command {
	return &cobra.Command{
		Use:     "verify FILE",
		Short:   "Check an archive's hashes and its log's chain",
		Example: "  openclaw backup verify backup.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stop := progress.start()
			v, err := backup.Verify(cmd.Context(), args[0], progress.set)
			if stop(); err != nil {
				return err
			}
			return jsonOrLines(cmd.OutOrStdout(), *asJSON, v,
				fmt.Sprintf("The backup of %s is sound. Files and folders: %d. Events: %d.", v.CreatedAt, v.EntryCount, v.Events))
		},
	}
}

func backupRestoreCommand(a *app, asJSON *bool) *cobra.Command {
	var options backup.RestoreOptions
	cmd := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Put an archive's content in place; the gateway must be stopped",
		Example: "  openclaw backup restore backup.tar.gz --dry-run",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Archive = args[0]
			stop := progress.start()
			done, err := backup.Restore(cmd.Context(), a.client().Environment, options, progress.set)
			if stop(); err != nil {
				return err
			}
			return jsonOrLines(cmd.OutOrStdout(), *asJSON, done, restoredLines(done)...)
		},
	}
	cmd.Flags().BoolVar(&options.Force, "force", false, "replace an existing log and files that differ, keeping the old ones")
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "check the archive and list what would change")
	return cmd
}

func restoredLines(done backup.Restored) []string {
	verb := "Restored"
	if done.DryRun {
		verb = "Would restore"
	}
	lines := []string{fmt.Sprintf("%s the backup of %s, with %d events:", verb, done.CreatedAt, done.Events)}
	for _, target := range done.Targets {
		lines = append(lines, fmt.Sprintf("  %-11s %s", target.Kind, target.Path))
	}
	if done.DryRun {
		for _, path := range done.Replaced {
			lines = append(lines, "Needs --force to replace "+path)
		}
	}
	for _, folder := range done.Kept {
		lines = append(lines, "What was there before is kept in "+folder)
	}
	if done.Held.Any() {
		lines = append(lines, done.Held.Notice())
	}
	return lines
}

func backupReleaseCommand(a *app, asJSON *bool) *cobra.Command {
	var request control.ReleaseRequest
	cmd := &cobra.Command{
		Use:     "release",
		Short:   "Let the turns and sends that a restore has held go on",
		Example: "  openclaw backup release\n  openclaw backup release --discard",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return stream(cmd, a, control.Release, request, func(w io.Writer, done control.Released) error {
				counts := fmt.Sprintf("turns: %d, chunks: %d.", done.Turns, done.Chunks)
				line := "Released " + counts
				switch {
				case !done.Any():
					line = "Nothing is held."
				case done.Discarded:
					line = "Discarded " + counts
				case !done.Running:
					line += " They go on when the gateway starts."
				}
				return jsonOrLines(w, *asJSON, done, line)
			})
		},
	}
	cmd.Flags().BoolVar(&request.Discard, "discard", false, "drop them instead")
	return cmd
}
