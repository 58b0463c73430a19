//go:build !linux

package worker

import "os"

func widen(*os.File) {}
