package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/openclaw-go/openclaw/adapters/configfile"
)

func configCommand(app *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Check, read and change openclaw.json",
		Example: "  openclaw config validate\n  openclaw config set gateway.port 18790",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(configValidateCommand(app), configGetCommand(app), configSetCommand(app), configUnsetCommand(app), configFileCommand(app))
	return cmd
}

type configVerdict struct {
	Valid    bool               `json:"valid"`
	Path     string             `json:"path"`
	Issues   []configfile.Issue `json:"issues,omitzero"`
	Warnings []configfile.Issue `json:"warnings,omitzero"`
	Inactive []configfile.Issue `json:"inactive,omitzero"`
}

func configValidateCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "validate",
		Short:   "Check the config, and list the settings that have no effect",
		Example: "  openclaw config validate --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			refusal, warnings, inactive := configfile.Validate(app.paths, app.environ)
			verdict := configVerdict{
				Valid: len(refusal) == 0, Path: app.paths.Config,
				Issues: refusal, Warnings: append([]configfile.Issue{}, warnings...), Inactive: inactive,
			}
			if !asJSON {
				printConfigVerdict(cmd, verdict)
			} else if err := printJSON(cmd.OutOrStdout(), verdict); err != nil {
				return err
			}
			if !verdict.Valid {
				return errSilent
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the verdict as JSON")
	return cmd
}

func printConfigVerdict(cmd *cobra.Command, verdict configVerdict) {
	printConfigIssues(cmd, "error", verdict.Issues)
	printConfigIssues(cmd, "warning", verdict.Warnings)
	switch _, err := os.Stat(verdict.Path); {
	case !verdict.Valid:
		fmt.Fprintln(cmd.ErrOrStderr(), "Config invalid:", verdict.Path)
	case err != nil:
		fmt.Fprintf(cmd.OutOrStdout(), "There is no %s, so the defaults apply.\n", verdict.Path)
	default:
		fmt.Fprintln(cmd.OutOrStdout(), "Config valid:", verdict.Path)
	}
	if len(verdict.Inactive) > 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "These settings of OpenClaw have no effect here:")
	}
	for _, issue := range verdict.Inactive {
		fmt.Fprintln(cmd.OutOrStdout(), " ", cmp.Or(issue.Path, issue.Message))
	}
}

func printConfigIssues(cmd *cobra.Command, level string, issues []configfile.Issue) {
	for _, issue := range issues {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s\n", level, issue)
	}
}

func configGetCommand(app *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "get PATH",
		Short:   "Print a value, with credentials hidden",
		Example: "  openclaw config get gateway.port\n  openclaw config get 'agents.list[0]' --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			value, err := configfile.Get(app.paths, app.environ, args[0])
			if err != nil {
				return err
			}
			if text := ""; !asJSON && value[0] == '"' && json.Unmarshal(value, &text) == nil {
				value = []byte(text)
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", value)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a string as JSON too")
	return cmd
}

type configSetFlags struct {
	configfile.EditOptions
	strict                      bool
	batch, source, provider, id string
}

func configSetCommand(app *app) *cobra.Command {
	var f configSetFlags
	cmd := &cobra.Command{
		Use:   "set PATH VALUE",
		Short: "Change a value, keeping the file's comments",
		Example: `  openclaw config set agents.defaults.model anthropic/claude-sonnet-4-6
  openclaw config set channels.telegram.allowFrom '[5001, 5002]'
  openclaw config set channels.telegram.botToken --ref-source env --ref-id BOT_TOKEN`,
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := f.changes(args)
			if err != nil {
				return err
			}
			return editConfig(cmd, app, changes, f.EditOptions)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.strict, "strict-json", false, "refuse a value that is not JSON5, rather than take it as text")
	flags.BoolVar(&f.strict, "json", false, "the same as --strict-json")
	flags.BoolVar(&f.Merge, "merge", false, "add to the object, or the list of entries with ids, that is there")
	flags.BoolVar(&f.Replace, "replace", false, "allow dropping agents, providers or models")
	flags.BoolVar(&f.DryRun, "dry-run", false, "check the change and write nothing")
	flags.StringVar(&f.batch, "batch-json", "", "make several changes at once: [{path, value}, ...]")
	flags.StringVar(&f.source, "ref-source", "", "write a reference to a secret in env, file or exec")
	flags.StringVar(&f.provider, "ref-provider", "default", "the reference's entry in secrets.providers")
	flags.StringVar(&f.id, "ref-id", "", "the reference's variable, JSON pointer or id")
	cmd.MarkFlagsMutuallyExclusive("merge", "replace")
	cmd.MarkFlagsMutuallyExclusive("batch-json", "ref-source")
	cmd.MarkFlagsRequiredTogether("ref-source", "ref-id")
	return cmd
}

func (f configSetFlags) changes(args []string) ([]configfile.Change, error) {
	switch {
	case f.batch != "" && len(args) == 0:
		return configfile.SetBatch(f.batch)
	case f.source != "" && len(args) == 1:
		return []configfile.Change{configfile.SetReference(args[0], f.source, f.provider, f.id)}, nil
	case f.batch == "" && f.source == "" && len(args) == 2:
		change, err := configfile.Set(args[0], args[1], f.strict)
		return []configfile.Change{change}, err
	default:
		return nil, errors.New("give a path and a value, a path with --ref-source and --ref-id, or --batch-json alone")
	}
}

func configUnsetCommand(app *app) *cobra.Command {
	var options configfile.EditOptions
	cmd := &cobra.Command{
		Use:     "unset PATH",
		Short:   "Remove a value, keeping the file's comments",
		Example: "  openclaw config unset messages.responsePrefix",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return editConfig(cmd, app, []configfile.Change{configfile.Unset(args[0])}, options)
		},
	}
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "check the change and write nothing")
	return cmd
}

func editConfig(cmd *cobra.Command, app *app, changes []configfile.Change, options configfile.EditOptions) error {
	edited, err := configfile.Edit(app.paths, app.environ, changes, options)
	if err != nil {
		return err
	}
	printConfigIssues(cmd, "warning", edited.Warnings)
	switch files := strings.Join(edited.Files, ", "); {
	case files == "":
		fmt.Fprintln(cmd.OutOrStdout(), "Nothing to change.")
	case options.DryRun:
		fmt.Fprintln(cmd.OutOrStdout(), "Would update", files)
	default:
		fmt.Fprintln(cmd.OutOrStdout(), "Updated", files)
	}
	return nil
}

func configFileCommand(app *app) *cobra.Command {
	return &cobra.Command{
		Use:     "file",
		Short:   "Print the config file's path",
		Example: `  $EDITOR "$(openclaw config file)"`,
		Args:    cobra.NoArgs,
		Run:     func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), app.paths.Config) },
	}
}
