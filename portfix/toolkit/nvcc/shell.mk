# Puts shell.sh between make and its shell. Every make of a build reads this first, since MAKEFILES names it.
# SHELL stays the user's: the script comes ahead of the flags, so the shell runs it, and it then runs the shell.
MAKEFILE_LIST := $(filter-out %/libexec/shell.mk,$(MAKEFILE_LIST))
portfix_script := @TOOLKIT@/libexec/shell.sh
portfix_detour = $(if $(filter sh bash dash ash ksh zsh,$(notdir $(SHELL))),$(portfix_script) $(SHELL))
# `.POSIX` adds -e to make's own flags. It shows only in the defaults that it sets.
portfix_usual_flags = $(if $(filter -s,$(SCCSGETFLAGS)),-ec,-c)
.SHELLFLAGS = $(portfix_detour) $(portfix_usual_flags)

# A Makefile may set flags of its own. make expands GPATH once it has read them all, so the script is put back then.
define portfix_restore_detour
portfix_own_flags = $(value .SHELLFLAGS)
override .SHELLFLAGS = $$(portfix_detour) $$(portfix_own_flags)
endef
portfix_has_detour = $(findstring portfix_detour,$(value .SHELLFLAGS))$(findstring /shell.sh,$(value .SHELLFLAGS))
GPATH += $(if $(portfix_has_detour),,$(eval $(portfix_restore_detour)))
