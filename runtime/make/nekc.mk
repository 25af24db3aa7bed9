# For GNU Make: `include nekc.mk`, and run `make -I PREFIX/include` unless the
# prefix is /usr or /usr/local.
#
# It makes NAME.o and NAME.h from NAME.nek, with the flags in NEKCFLAGS. Compile
# with NEK_CFLAGS, and link with NEK_LIBS.

# The list of makefiles ends in this one's path, which may hold spaces.
nekc_empty :=
nekc_escape = $(subst $(nekc_empty) ,\ ,$1)
nekc_last = $(if $(wildcard $(call nekc_escape,$1)),$1,$(if $1,$(call \
  nekc_last,$(wordlist 2,$(words $1),$1))))
nekc_quote = '$(subst ','\'',$1)'
nekc_file := $(call nekc_quote,$(call nekc_last,$(strip $(MAKEFILE_LIST))))
NEKC_PREFIX := $(shell realpath -- "$$(dirname -- $(nekc_file))/..")

nekc_prefix := $(call nekc_quote,$(NEKC_PREFIX))
NEKC ?= $(nekc_prefix)/bin/nekc
NEK_CFLAGS = -I$(nekc_prefix)/include
NEK_LIBS = -L$(nekc_prefix)/lib -Xlinker -rpath -Xlinker $(nekc_prefix)/lib -lnek -lm

%.o: %.nek
	$(NEKC) $(NEKCFLAGS) $< -o $@ -MD -MF $*.nek.d

%.h: %.nek %.o ;

# The lists of imports must not choose the default goal.
nekc_goal := $(.DEFAULT_GOAL)
-include $(wildcard *.nek.d */*.nek.d)
.DEFAULT_GOAL := $(nekc_goal)
