package postgres

import "syscall"

func stopWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = fastShutdown }
