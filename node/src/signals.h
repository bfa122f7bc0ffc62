#ifndef SKILLS_FS_SIGNALS_H
#define SKILLS_FS_SIGNALS_H

// Moves every signal handler of the process to the alternate stack. libuv installs
// its own without SA_ONSTACK, and one that interrupted Go would overrun a goroutine's
// small stack. Call it again whenever a handler may have been installed.
void ProtectGoStacks();

#endif
