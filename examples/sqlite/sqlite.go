// Package sqlite keeps a tree of files in a SQLite database. It is the model of
// a custom [storage.Backend]: the seven required methods, and two optional
// interfaces to show how those are added.
//
// The filesystem cleans names, follows links and checks permissions and types
// before it calls. What is left to a backend is to make each change atomic, and
// to keep the tree whole when two callers race.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/skills-fs/skills-fs/vfs/storage"
)

// maxFileSize bounds a file, which passes through memory whole.
const maxFileSize = 64 << 20

// Backend is a tree of files in a database. Make one with [Open].
type Backend struct{ db *sql.DB }

var _ interface {
	storage.Backend
	storage.Symlinker
	storage.AttrSetter
} = (*Backend)(nil)

// querier is the database or a transaction.
type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

const infoColumns = `path, mode, length(data), mtime`

func scanInfo(scan func(...any) error) (info storage.Info, err error) {
	var micros int64
	if err := scan(&info.Name, &info.Mode, &info.Size, &micros); err != nil {
		return info, notFound(err)
	}
	info.Name, info.ModTime = path.Base(info.Name), time.UnixMicro(micros)
	return info, nil
}

func notFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return syscall.ENOENT
	}
	return err
}

func lstat(ctx context.Context, q querier, name string) (storage.Info, error) {
	return scanInfo(q.QueryRowContext(ctx, `SELECT `+infoColumns+` FROM entries WHERE path = ?`, name).Scan)
}

// Lstat describes one entry.
func (b *Backend) Lstat(ctx context.Context, name string) (storage.Info, error) {
	return lstat(ctx, b.db, name)
}

// ReadDir yields the entries of a folder. The loop's body may call the backend,
// because in WAL mode an open query holds up no other connection.
func (b *Backend) ReadDir(ctx context.Context, name string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		rows, err := b.db.QueryContext(ctx, `SELECT `+infoColumns+` FROM entries WHERE parent = ?`, name)
		if err != nil {
			yield(storage.Info{}, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if info, err := scanInfo(rows.Scan); !yield(info, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(storage.Info{}, err)
		}
	}
}

// ReadFile gives a file's content.
func (b *Backend) ReadFile(ctx context.Context, name string) (data []byte, err error) {
	err = b.db.QueryRowContext(ctx, `SELECT data FROM entries WHERE path = ?`, name).Scan(&data)
	return data, notFound(err)
}

// WriteFile creates a file or replaces its content.
func (b *Backend) WriteFile(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	// Read first, so that a slow source does not hold the write lock.
	data, err := io.ReadAll(io.LimitReader(content, maxFileSize+1))
	if err != nil {
		return err
	}
	if len(data) > maxFileSize {
		return syscall.EFBIG
	}
	return b.change(ctx, func(tx *sql.Tx) error {
		switch old, err := lstat(ctx, tx, name); {
		case errors.Is(err, fs.ErrNotExist):
			return insert(ctx, tx, name, perm, data)
		case err != nil:
			return err
		case !old.Mode.IsRegular():
			return syscall.EEXIST
		}
		_, err := tx.ExecContext(ctx, `UPDATE entries SET data = coalesce(?, x''), mtime = ? WHERE path = ?`,
			data, time.Now().UnixMicro(), name)
		return err
	})
}

// Mkdir makes one folder.
func (b *Backend) Mkdir(ctx context.Context, name string, perm fs.FileMode) error {
	return b.change(ctx, func(tx *sql.Tx) error { return insert(ctx, tx, name, fs.ModeDir|perm, nil) })
}

// Remove removes a file, a link or an empty folder.
func (b *Backend) Remove(ctx context.Context, name string) error {
	return b.change(ctx, func(tx *sql.Tx) error { return remove(ctx, tx, name) })
}

// Rename moves an entry with all below it.
func (b *Backend) Rename(ctx context.Context, oldName, newName string) error {
	return b.change(ctx, func(tx *sql.Tx) error {
		if _, err := lstat(ctx, tx, oldName); err != nil || oldName == newName {
			return err
		}
		if strings.HasPrefix(newName, oldName+"/") {
			return syscall.EINVAL
		}
		if err := checkParent(ctx, tx, newName); err != nil {
			return err
		}
		if err := remove(ctx, tx, newName); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		// "0" follows "/", so the range is all below oldName. The casts make
		// substr count bytes, as a name need not be UTF-8.
		_, err := tx.ExecContext(ctx, `
			UPDATE entries SET
				path = ?2 || substr(CAST(path AS BLOB), ?3),
				parent = iif(path = ?1, ?4, ?2 || substr(CAST(parent AS BLOB), ?3))
			WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')`,
			oldName, newName, len(oldName)+1, path.Dir(newName))
		return err
	})
}

// Symlink stores target as the content of a link.
func (b *Backend) Symlink(ctx context.Context, target, name string) error {
	return b.change(ctx, func(tx *sql.Tx) error {
		return insert(ctx, tx, name, fs.ModeSymlink|fs.ModePerm, []byte(target))
	})
}

// Readlink gives the target of a link.
func (b *Backend) Readlink(ctx context.Context, name string) (string, error) {
	target, err := b.ReadFile(ctx, name)
	return string(target), err
}

// SetAttr changes the mode and the time of modification, which is all that is
// stored: every entry belongs to the mount's owner.
func (b *Backend) SetAttr(ctx context.Context, name string, attr storage.Attr) error {
	if attr.UID != nil || attr.GID != nil {
		return syscall.EPERM
	}
	return b.change(ctx, func(tx *sql.Tx) error {
		info, err := lstat(ctx, tx, name)
		if err != nil {
			return err
		}
		if attr.Mode != nil {
			info.Mode = info.Mode.Type() | *attr.Mode&^fs.ModeType
		}
		if !attr.ModTime.IsZero() {
			info.ModTime = attr.ModTime
		}
		_, err = tx.ExecContext(ctx, `UPDATE entries SET mode = ?, mtime = ? WHERE path = ?`,
			info.Mode, info.ModTime.UnixMicro(), name)
		return err
	})
}

// checkParent repeats a check of the filesystem's inside the transaction, or a
// race with Remove could leave an entry in no folder.
func checkParent(ctx context.Context, tx *sql.Tx, name string) error {
	parent, err := lstat(ctx, tx, path.Dir(name))
	if err == nil && !parent.Mode.IsDir() {
		return syscall.ENOTDIR
	}
	return err
}

func insert(ctx context.Context, tx *sql.Tx, name string, mode fs.FileMode, data []byte) error {
	if err := checkParent(ctx, tx, name); err != nil {
		return err
	}
	return execOr(ctx, tx, syscall.EEXIST,
		`INSERT INTO entries VALUES (?, ?, ?, ?, coalesce(?, x'')) ON CONFLICT DO NOTHING`,
		name, path.Dir(name), mode, time.Now().UnixMicro(), data)
}

func remove(ctx context.Context, tx *sql.Tx, name string) error {
	if _, err := lstat(ctx, tx, name); err != nil {
		return err
	}
	return execOr(ctx, tx, syscall.ENOTEMPTY,
		`DELETE FROM entries WHERE path = ?1 AND NOT EXISTS (SELECT 1 FROM entries WHERE parent = ?1)`, name)
}

// execOr runs a statement, and fails with code if it changes no row.
func execOr(ctx context.Context, tx *sql.Tx, code syscall.Errno, statement string, args ...any) error {
	result, err := tx.ExecContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	n, err := result.RowsAffected()
	if err == nil && n == 0 {
		return code
	}
	return err
}
