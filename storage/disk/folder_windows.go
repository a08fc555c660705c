package disk

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// syncFolder opens the folder for writing, without which Windows refuses to flush it.
func syncFolder(path string) error {
	folder, err := os.OpenFile(path, os.O_WRONLY|windows.O_FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return err
	}
	return finish(folder, nil)
}

// isStillMapped reports whether err may be Windows's refusal to remove a file that is mapped.
func isStillMapped(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, windows.ERROR_USER_MAPPED_FILE) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
