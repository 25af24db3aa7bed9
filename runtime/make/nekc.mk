# For GNU Make: `include nekc.mk`, and run `make -I PREFIX/include` unless the
# prefix is /usr or /usr/local.
#
# It makes NAME.o and NAME.h from NAME.nek, with the flags in NEKCFLAGS. Compile
# with NEK_CFLAGS, and link with NEK_LIBS.
#
# For Fortran, add --fortran to NEKCFLAGS. It then makes NAME_kernels.o and
# nek_fortran.o, with their modules.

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

# Those files of the prefix that exist, as prerequisites.
nekc_installed = $(if $(wildcard $(call nekc_escape,$(NEKC_PREFIX)/$1)),$(call \
  nekc_escape,$(NEKC_PREFIX)/$1))

# None of these rules may become the default goal.
nekc_goal := $(.DEFAULT_GOAL)

%.o: %.nek $(call nekc_installed,bin/nekc)
	$(NEKC) $(NEKCFLAGS) $< -o $@ -MD -MF $*.nek.d

%.h: %.nek %.o ;

%_kernels.o: %.nek %.o nek_fortran.o
	$(FC) $(FFLAGS) -c $*_kernels.f90 -o $@

nek_fortran.o: $(call nekc_installed,include/nek.f90)
	$(FC) $(FFLAGS) -c $(nekc_prefix)/include/nek.f90 -o $@

-include $(wildcard *.nek.d */*.nek.d)
.DEFAULT_GOAL := $(nekc_goal)
