! Solves poisson.nek's problem by conjugate gradients on libnek's threads, then
! runs the same operator's bare kernels on the program's own.

program solve
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use omp_lib, only: omp_get_max_threads
  use nek
  use poisson_kernels
  implicit none

  integer, parameter :: n = 8, n_elements = n**3
  real(real64), target :: coordinates(3, 8, n_elements)
  integer :: vertices(8, n_elements)
  integer, allocatable :: boundary(:)
  integer(int64) :: n_dofs
  real(real64), allocatable :: b(:), u(:), y(:)
  real(real64) :: squared_error
  type(nek_context) :: context

  call make_mesh()
  call nek_create(poisson_module(), 'cpu', context)
  call nek_set_threads(context, omp_get_max_threads())
  call nek_set_block(context, 'cells', coordinates)
  call nek_set_vertices(context, 'cells', vertices)
  call nek_build_map(context, 'V')
  call nek_boundary_dofs(context, 'V', boundary)
  call nek_constrain(context, 'stiffness', boundary)

  call nek_space_size(context, 'V', n_dofs)
  allocate (b(n_dofs), u(n_dofs), y(n_dofs))
  call nek_apply(context, 'load', y=b)
  b(boundary) = 0
  call conjugate_gradients()
  call nek_apply(context, 'squared_error', u, squared_error)
  call apply_kernels(u, y)

  print '(a, i0, a, i0, a)', 'mesh:           ', n_elements, ' hexahedra, ', n_dofs, ' DoFs'
  print '(a, es8.2)', 'L2 error:       ', sqrt(squared_error)
  print '(a, f0.8)', 'u.f:            ', dot_product(u, b)
  print '(a, f0.8)', 'u.Au, kernels:  ', dot_product(u, y)
  call nek_destroy(context)

contains

  ! The first direction runs fastest. The warp vanishes on the boundary.
  subroutine make_mesh()
    integer :: e, v, point(3)
    real(real64) :: x(3)
    do e = 1, n_elements
      do v = 1, 8
        point = mod((e - 1) / [1, n, n**2], n) + mod((v - 1) / [1, 2, 4], 2)
        vertices(v, e) = 1 + sum(point * [1, n + 1, (n + 1)**2])
        x = real(point, real64) / n
        coordinates(:, v, e) = x + 4 * product(x * (1 - x))
      end do
    end do
  end subroutine

  subroutine conjugate_gradients()
    real(real64), allocatable :: r(:), p(:)
    real(real64) :: alpha, rr, previous
    integer :: iteration
    allocate (r, p, source=b)
    u = 0
    rr = sum(r**2)
    do iteration = 1, 1000
      call nek_apply(context, 'stiffness', p, y)
      alpha = rr / dot_product(p, y)
      u = u + alpha * p
      r = r - alpha * y
      previous = rr
      rr = sum(r**2)
      if (rr < 1e-24_real64) return
      p = r + rr / previous * p
    end do
    error stop 'conjugate gradients did not converge'
  end subroutine

  subroutine apply_kernels(x, y)
    real(real64), intent(in), contiguous, target :: x(:)
    real(real64), intent(out), contiguous, target :: y(:)
    integer, parameter :: group_size = 4 * poisson_stiffness_cells_width
    integer, allocatable, target :: map(:, :)
    integer, allocatable :: colours(:)
    real(real64), pointer, contiguous :: stored(:)
    integer :: n_colours, colour, group

    call nek_get_map(context, 'cells', 'V', map)
    call nek_colour(context, 'stiffness', 'cells', group_size, colours, n_colours)
    call nek_malloc(context, size(colours) * group_size * poisson_stiffness_cells_stored_values, &
                    stored)
    call poisson_stiffness_cells_setup(1, n_elements, coordinates=nek_array(coordinates), &
                                       stored=nek_array(stored))

    ! Groups of one colour share no DoF, so they can add to y at the same time.
    y = 0
    do colour = 1, n_colours
      !$omp parallel do schedule(dynamic)
      do group = 1, size(colours)
        if (colours(group) /= colour) cycle
        call poisson_stiffness_cells_apply( &
          (group - 1) * group_size + 1, min(group * group_size, n_elements), &
          in_u=nek_array(x, map), out_v=nek_array(y, map), stored=nek_array(stored))
      end do
    end do
    call nek_free(context, stored)
  end subroutine

end program
