! Makes every call of the module nek, in the precision of calls.nek's object, on
! the rectangle [0, 3] x [0, 2].

program calls
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use, intrinsic :: iso_fortran_env, only: int8, int64, real32, real64
  use calls_kernels, wp => calls_real
  use nek
  implicit none

  integer, parameter :: other = merge(real32, real64, wp == real64)
  integer, parameter :: nx = 5, ny = 3, n_elements = 2 * nx * ny, n = (2 * nx + 1) * (2 * ny + 1)
  real(real64), target :: coordinates(2, 3, n_elements)
  real(real64), allocatable :: nodes(:, :)
  integer :: vertices(3, n_elements), stat
  integer, allocatable, target :: map(:, :)
  type(nek_context) :: context

  call make_mesh()
  call set_up()
  call test_numbering()
  call test_operators()
  call test_settings()
  call test_sparse_matrix()
  call test_kernels()
  call test_mesh_errors()
  call nek_destroy(context)
  print '(a, i0)', 'passed in real', storage_size(1.0_wp)
  flush (6)
  call nek_prepare(context, 'mass')

contains

  subroutine require(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine require_near(value, expected, what)
    real(wp), intent(in) :: value
    integer, intent(in) :: expected
    character(*), intent(in) :: what
    call require(abs(value - expected) < 100 * epsilon(value) * max(1, expected), what)
  end subroutine

  subroutine refused(message, status)
    character(*), intent(in) :: message
    integer, intent(in), optional :: status
    if (present(status)) then
      call require(stat == status, message)
    else
      call require(stat == NEK_ERROR_ARGUMENT, message)
    end if
    call require(index(nek_last_error(), message) > 0, nek_last_error())
  end subroutine

  !> Of unequal triangles, every other one mirrored.
  subroutine make_mesh()
    integer, parameter :: corners(2, 3, 0:1) = reshape([0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 1, 1], [2, 3, 2])
    integer :: e, v, point(2)
    do e = 0, n_elements - 1
      do v = 1, 3
        point = [mod(e / 2, nx), e / 2 / nx] + corners(:, v, mod(e, 2))
        vertices(v, e + 1) = 1 + point(1) + (nx + 1) * point(2)
        coordinates(:, v, e + 1) = [3, 2] * (real(point, real64) / [nx, ny])**2
      end do
    end do
  end subroutine

  subroutine set_up()
    character(20) :: padded = 'cells'
    call nek_create(calls_module(), 'tpu', context, stat)
    call require(stat /= NEK_SUCCESS, 'an unknown device')
    call nek_create(calls_module(), 'cpu', context, stat)
    call require(stat == NEK_SUCCESS, 'nek_create')
    call nek_set_threads(context, 2)
    call nek_set_deterministic(context, .true.)
    call nek_set_stream(context, c_null_ptr)
    call nek_set_block(context, padded, coordinates)
    call nek_set_vertices(context, 'cells', vertices)
    call nek_set_ghosts(context, 'cells', 0)
    call nek_build_map(context, 'V')
    call nek_get_map(context, 'cells', 'V', map)
    call nek_node_coordinates(context, 'V', nodes)
  end subroutine

  subroutine test_numbering()
    type(nek_context) :: turned
    integer, allocatable :: dofs(:), order(:, :), modes(:, :)
    integer(int8), allocatable :: signs(:, :)
    integer(int64), allocatable :: elements(:)
    integer :: e

    call require(all(shape(map) == [calls_V_cells_n_dofs, n_elements]), 'the shape of a map')
    call require(minval(map) == 1 .and. maxval(map) == n, 'the range of a map')
    call require(all(abs(nodes(:, map(1, :)) - coordinates(:, 1, :)) < 1e-14_real64), 'nodes')
    call nek_boundary_dofs(context, 'V', dofs)
    call require(size(dofs) == 4 * (nx + ny), 'the boundary')
    call nek_set_tag(context, 'floor', reshape([(e, e + 1, e=1, nx)], [2, nx]))
    call nek_boundary_dofs(context, 'V', dofs, tag='floor')
    call require(size(dofs) == 2 * nx + 1 .and. all(abs(nodes(2, dofs)) < 1e-14_real64), 'a tag')
    call nek_order_elements(coordinates, elements)
    call require(all([(count(elements == e) == 1, e=1, n_elements)]), 'a permutation')

    call nek_create(calls_module(), 'cpu', turned)
    call nek_set_block(turned, 'cells', coordinates(:, [2, 3, 1], :))
    call nek_set_vertices(turned, 'cells', vertices([2, 3, 1], :) + 2_int64**40)
    call nek_orient(turned)
    call nek_get_node_order(turned, 'cells', order)
    call require(all(sum(order, 1) == 6 .and. product(order, 1) == 6), 'the order of nodes')
    call nek_set_block(turned, 'cells', coordinates(:, :, 1:0))
    ! Two triangles that run along their common edge in opposite directions.
    call nek_set_block(turned, 'cells', &
                       reshape([coordinates(:, :, 1), coordinates(:, 3:1:-1, 2)], [2, 3, 2]))
    call nek_set_vertices(turned, 'cells', reshape([1, 2, 3, 3, 4, 1], [3, 2]))
    call nek_build_map(turned, 'M')
    call nek_get_map(turned, 'cells', 'M', modes, signs)
    call require(maxval(modes) == 16 .and. count(signs == -1) > 0, 'the signs of modes')
    call nek_get_map(turned, 'cells', 'M', modes, stat=stat)
    call refused('has signs')
    call require(.not. allocated(modes), 'a failure leaves nothing')
    call nek_destroy(turned)
  end subroutine

  subroutine apply_to_assumed_size(x, y)
    real(wp), intent(in) :: x(*)
    real(wp), intent(inout) :: y(n)
    call nek_apply(context, 'mass', x(:n), y)
    call nek_apply(context, 'mass', x, y, stat)
    call refused('`x` has no known size')
  end subroutine

  subroutine test_operators()
    real(wp), target :: x(n), y(n), rows(2, n), w(n, 2), z(n, 2)
    real(other) :: wrong(n, 2)
    integer(int64) :: n_in, n_out

    call nek_space_size(context, 'V', n_in)
    call require(n_in == n, 'nek_space_size')
    call nek_operator_size(context, 'turn', n_in, n_out)
    call require(n_in == 2 * n .and. n_out == 2 * n, 'nek_operator_size')

    x = real(nodes(1, :), wp)
    call nek_apply(context, 'mass', x, y)
    call require_near(dot_product(x, y), 18, 'nek_apply')
    call nek_apply_add(context, 'mass', x, y)
    call require_near(dot_product(x, y), 36, 'nek_apply_add')
    call nek_apply_begin(context, 'mass', x, y, add=.true.)
    call nek_apply_end(context, 'mass')
    call require_near(dot_product(x, y), 54, 'nek_apply_begin')
    call apply_to_assumed_size(x, y)
    call require_near(dot_product(x, y), 18, 'an assumed size')
    rows(1, :) = x
    rows(2, :) = 7
    call nek_apply_add(context, 'mass', rows(1, :), rows(2, :))
    call require(all(abs(rows(2, :) - 7 - y) < 10 * epsilon(y)), 'sections with a stride')

    w = real(transpose(nodes), wp)
    call nek_apply(context, 'turn', w, z)
    call require_near(sum(z(:, 1)), 12, 'the first component')
    call require_near(sum(z(:, 2)), 9, 'the second component')
    call nek_set_ordering(context, 'V', NEK_INTERLACED)
    call nek_apply(context, 'turn', real(nodes, wp), rows)
    call require_near(sum(rows(2, :)), 9, 'interlaced components')
    call nek_set_ordering(context, 'V', NEK_BY_COMPONENT)

    call nek_apply(context, 'mass', x(2:), y, stat)
    call refused('nek_apply: `x` has 76 values but must have 77')
    call nek_apply_add(context, 'mass', x, z, stat)
    call refused('nek_apply_add: `y` has 154 values but must have 77')
    call nek_apply(context, 'mass', y=y, stat=stat)
    call refused('`x` has 0 values')
    wrong = 0
    call nek_apply(context, 'mass', wrong(:, 1), wrong(:, 2), stat)
    call refused('`x` and `y` must be real')
  end subroutine

  subroutine test_settings()
    real(wp), pointer, contiguous :: k(:), none(:)
    real(other), target :: wrong(n)
    real(wp) :: value

    call nek_apply(context, 'params', y=value, stat=stat)
    call refused('is not set', NEK_ERROR_NOT_SET)
    call nek_set_param(context, 's', 2.0_real64)
    call nek_set_param(context, 'b', [3.0_real64, 4.0_real64])
    call nek_set_param(context, 'D', real(reshape([5, 6, 7, 8], [2, 2]), real64))
    call nek_set_tensor(context, 'D', [1.0_real64, 2.0_real64, 3.0_real64, 4.0_real64], &
                        [4_int64, 1_int64], stat)
    call refused('has an axis of 2 entries')
    call nek_apply(context, 'params', y=value)
    call require_near(value, 6 * 742, 'D(1, 2) is D[0, 1]')

    call nek_set_field(context, 'g', transpose(nodes))
    call nek_set_field(context, 'k', nodes(1, :))
    call nek_apply(context, 'fields', y=value)
    call require_near(value, 9 + 6, 'nek_set_field')
    call nek_malloc(context, n, k)
    call nek_copy(context, k, real(2 * nodes(1, :), wp))
    call nek_bind_field(context, 'k', k)
    call nek_apply(context, 'fields', y=value)
    call require_near(value, 18 + 6, 'nek_bind_field')

    call nek_bind_field(context, 'k', wrong, stat)
    call refused('`values` must be real')
    call nek_copy(context, k, [value], stat)
    call refused('`to` has 77 values and `from` has 1')
    call nek_malloc(context, huge(1_int64), none, stat)
    call refused('`count` is')
    call nek_malloc(context, 0, none)
    call nek_free(context, none)
    call nek_free(context, k)
    call require(.not. associated(k), 'nek_free')
  end subroutine

  subroutine test_sparse_matrix()
    integer, allocatable :: starts(:), columns(:)
    real(wp), allocatable :: values(:)
    integer(int64) :: n_rows, n_columns, n_nonzeros
    real(wp) :: x(n), y(n)
    integer :: i

    call nek_constrain(context, 'mass', [1, n])
    x = real(1 + nodes(2, :), wp)
    call nek_apply(context, 'mass', x, y)
    call require_near(y(1) / x(1) + y(n) / x(n), 2, 'nek_constrain')
    call nek_csr_size(context, 'masses', n_rows, n_columns, n_nonzeros)
    call nek_csr_pattern(context, 'masses', starts, columns)
    call require(starts(1) == 1 .and. starts(n + 1) == n_nonzeros + 1, 'nek_csr_pattern')
    allocate (values(n_nonzeros))
    call nek_csr_values(context, 'masses', values)
    do i = 1, n
      associate (first => starts(i), last => starts(i + 1) - 1)
        call require_near(sum(values(first:last) * x(columns(first:last))) - y(i), 0, 'a row')
      end associate
    end do

    call nek_constrain(context, 'mass', [0], stat)
    call refused('`entries` has the entry 0, but Fortran''s numbers start at 1')
    call nek_constrain(context, 'mass', [n + 1], stat)
    call refused('has the entry 78, but the last is 77')
    call nek_constrain(context, 'mass', [integer ::])
  end subroutine

  subroutine test_kernels()
    real(wp), target :: w(n, 2), z(n, 2), local(6, n_elements, 2), expected(n, 2)
    real(wp), pointer, contiguous :: stored(:)
    integer(int8), target :: signs(6, n_elements)
    integer, target :: wrong(6, n_elements)
    integer, allocatable :: colours(:)
    integer :: n_colours, e
    type(nek_array) :: in, out, data

    call nek_malloc(context, 64 * calls_turn_cells_stored_values, stored)
    data = nek_array(stored)
    call calls_turn_cells_setup(1, n_elements, coordinates=nek_array(coordinates), stored=data)
    signs = int(reshape([(mod(mod(e, 5), 3) - 1, e=1, size(signs))], shape(signs)), int8)
    call nek_set_map(context, 'cells', 'V', map, n)
    call nek_set_signs(context, 'cells', 'V', signs)
    w = real(transpose(nodes), wp)
    call nek_apply(context, 'turn', w, expected)
    in = nek_array(w, map, signs)
    out = nek_array(z, map, signs)
    z = 0
    call calls_turn_cells_apply(1, 7, in_w=in, out_z=out, stored=data)
    call calls_turn_cells_apply(8, 7, in_w=in, out_z=out, stored=data)
    call calls_turn_cells_apply(8, n_elements, in_w=in, out_z=out, stored=data)
    call require(all(abs(z - expected) < 10 * epsilon(z)), 'kernels with a map and signs')

    local = 0
    do e = 1, 2
      call calls_turn_cells_apply(1, n_elements, in_w=nek_array(w, map, stride=n), &
                                  out_z=nek_array(local, add=.true.), stored=data)
    end do
    call require_near(sum(local(:, :, 2)), 18, 'kernels that add, without a map')

    call nek_colour(context, 'turn', 'cells', 1, colours, n_colours)
    call require(minval(colours) == 1 .and. maxval(colours) == n_colours, 'nek_colour')
    call nek_colour(context, 'turn', 'cells', 0, colours, n_colours, stat)
    call refused('`group_size` is 0')

    call calls_turn_cells_apply(0, 1, in_w=in, out_z=out, stored=data, stat=stat)
    call refused('`first` is 0')
    call calls_turn_cells_apply(1, 31, in_w=in, out_z=out, stored=data, stat=stat)
    call refused('the map of `in_w` has 180 entries')
    call calls_turn_cells_apply(1, 30, in_w=in, out_z=nek_array(z), stored=data, stat=stat)
    call refused('`out_z` has 77 values in a component but needs 180')
    wrong = map - 1
    call calls_turn_cells_apply(1, 30, in_w=in, out_z=nek_array(z, wrong), stored=data, stat=stat)
    call refused('the map of `out_z` has the entry 0')
    wrong = map + 1
    call calls_turn_cells_apply(1, 30, in_w=in, out_z=nek_array(z, wrong), stored=data, stat=stat)
    call refused('has the entry 78, but the last is 77')
    call calls_turn_cells_apply(1, 30, in_w=in, out_z=out, stored=nek_array(stored(2:)), stat=stat)
    call refused('`stored` is not aligned')
    call calls_turn_cells_apply(1, 30, in_w=in, out_z=out, stored=nek_array(stored(:2)), stat=stat)
    call refused('`stored` has 2 values')
  end subroutine

  subroutine test_mesh_errors()
    real(real64) :: flat(2, 3, n_elements)
    call nek_set_map(context, 'cells', 'V', map - 1, n, stat)
    call refused('nek_set_map: `map` has the entry 0')
    call nek_set_map(context, 'cells', 'V', transpose(map), n, stat)
    call refused('`map` has 6 columns but must have one for each of the 30 elements')
    call nek_set_vertices(context, 'cells', vertices - 1, stat)
    call refused('`vertices` has the entry 0')
    call nek_set_block(context, 'cells', reshape(coordinates, [3, 2, n_elements]), stat)
    call refused('has the shape (3, 2, 30) but must have (2, 3, elements)')
    flat = coordinates
    flat(2, :, 4) = 0
    call nek_set_block(context, 'cells', flat, stat)
    call refused('element 3', NEK_ERROR_GEOMETRY)
    call refused('count from 0', NEK_ERROR_GEOMETRY)
  end subroutine

end program
