# make && ./solve
# For another degree: make clean && make P=6

NEKC_SOURCE_DIR ?= $(abspath ../..)
NEKC_BUILD_DIR ?= $(NEKC_SOURCE_DIR)/build
P ?= 4
CFLAGS ?= -O2

solve: solve.c helmholtz.o
	$(CC) $(CFLAGS) -DP=$(P) -I"$(NEKC_SOURCE_DIR)/runtime/include" $^ -o $@ \
	  -L"$(NEKC_BUILD_DIR)/lib" -Wl,-rpath,"$(NEKC_BUILD_DIR)/lib" -lnek -lm

# This also writes the header, and a list of the imports for the last line.
%.o: %.nek
	"$(NEKC_BUILD_DIR)/bin/nekc" $< -D P=$(P) -o $@ -MD -MF $*.d

clean:
	$(RM) solve helmholtz.o helmholtz.h helmholtz.d nek_module.h

.PHONY: clean
-include helmholtz.d
