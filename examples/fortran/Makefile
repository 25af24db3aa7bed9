# make && ./solve

# The checkout's own build, or else the nekc of `make -I PREFIX/include`.
include $(firstword $(wildcard ../../build/include/nekc.mk) nekc.mk)

FC = gfortran
FFLAGS = -O2 -fopenmp
# A bare kernel's arguments depend on what its set-up stores.
NEKCFLAGS = --fortran --cut coefficients

solve: solve.f90 poisson.o poisson_kernels.o nek_fortran.o
	$(FC) $(FFLAGS) $^ -o $@ $(NEK_LIBS)

clean:
	$(RM) solve *.o *.mod *.h *.nek.d poisson_kernels.f90

.PHONY: clean
