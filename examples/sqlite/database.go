package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"time"

	_ "modernc.org/sqlite" // the driver
)

const (
	// applicationID, kept in the PRAGMA of that name, marks a database as ours.
	applicationID = 0x736b6673 // "skfs"
	// formatVersion is kept in PRAGMA user_version. Raise it with any change to
	// the schema, and convert the older formats in prepare.
	formatVersion = 1
)

const schema = `
	CREATE TABLE entries (
		path   TEXT PRIMARY KEY, -- "." is the root
		parent TEXT,             -- NULL for the root
		mode   INTEGER NOT NULL, -- an fs.FileMode
		mtime  INTEGER NOT NULL, -- Unix microseconds
		data   BLOB NOT NULL     -- a file's content or a link's target
	);
	CREATE INDEX entries_by_parent ON entries (parent);`

// Open opens the database in file, and creates it if there is none.
func Open(ctx context.Context, file string) (*Backend, error) {
	if file == "" || file == ":memory:" {
		// Each connection of the pool would get a database of its own.
		return nil, errors.New("a database needs the name of a file")
	}
	// An immediate transaction waits for its turn at the start, where a
	// deferred one would fail at its first write.
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(file)+"?_txlock=immediate&_pragma=busy_timeout(30000)")
	if err != nil {
		return nil, err
	}
	b := &Backend{db}
	if err = b.change(ctx, func(tx *sql.Tx) error { return prepare(ctx, tx) }); err == nil {
		// This changes the file, so it waits until the file is known to be ours.
		_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", file, err), db.Close())
	}
	return b, nil
}

// Close closes the database.
func (b *Backend) Close() error { return b.db.Close() }

// prepare sets up an empty database, and refuses one that it cannot read.
func prepare(ctx context.Context, tx *sql.Tx) error {
	var application, version, tables int
	err := tx.QueryRowContext(ctx, `SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`).
		Scan(&application, &version, &tables)
	switch {
	case err != nil:
		return err
	case application == applicationID && version == formatVersion:
		return nil
	case application == applicationID:
		return fmt.Errorf("the database has format %d, and this program reads format %d", version, formatVersion)
	case application != 0 || version != 0 || tables > 0:
		return errors.New("the database belongs to another program; name a new file")
	}
	marks := fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, formatVersion)
	if _, err := tx.ExecContext(ctx, schema+marks); err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `INSERT INTO entries VALUES ('.', NULL, ?, ?, x'')`, fs.ModeDir|0o755, time.Now().UnixMicro())
	return err
}

// change runs do in a transaction, so that all of it happens or none.
func (b *Backend) change(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := do(tx); err != nil {
		_ = tx.Rollback() // the first error is the cause
		return err
	}
	return tx.Commit()
}
