package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"
)

// plainLog writes lines for a person to read, with text from outside made harmless.
type plainLog struct {
	to    io.Writer
	attrs []slog.Attr
}

func (plainLog) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelInfo }

func (l plainLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return plainLog{l.to, append(l.attrs[:len(l.attrs):len(l.attrs)], attrs...)}
}

func (l plainLog) WithGroup(string) slog.Handler { return l }

func (l plainLog) Handle(_ context.Context, record slog.Record) error {
	var line strings.Builder
	line.WriteString(record.Time.Format(time.DateTime) + " ")
	switch {
	case record.Level >= slog.LevelError:
		line.WriteString("error: ")
	case record.Level >= slog.LevelWarn:
		line.WriteString("warning: ")
	}
	line.WriteString(record.Message)
	record.AddAttrs(l.attrs...)
	for attr := range record.Attrs {
		fmt.Fprintf(&line, " (%s: %s)", attr.Key, attr.Value)
	}
	_, err := fmt.Fprintln(progress.beside(l.to), harmless(line.String()))
	return err
}
