# make && ./solve
# For another degree: make clean && make P=6

# The checkout's own build, or else the nekc of `make -I PREFIX/include`.
include $(firstword $(wildcard ../../build/include/nekc.mk) nekc.mk)

P ?= 4
CFLAGS ?= -O2
NEKCFLAGS = -D P=$(P)

solve: solve.c helmholtz.o
	$(CC) $(CFLAGS) $(NEK_CFLAGS) -DP=$(P) $^ -o $@ $(NEK_LIBS)

clean:
	$(RM) solve helmholtz.o helmholtz.h helmholtz.nek.d nek_module.h

.PHONY: clean
