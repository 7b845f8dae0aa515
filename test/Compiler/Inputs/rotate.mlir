// Rotates each row by angles that grow with position, appends a state, and takes
// a product. It uses every kind of op that a kernel can hold.

!x = !argand.tensor<[B, S], f32>
!z = !argand.tensor<[B, S floordiv 2], complex<f32>>
!state = !argand.tensor<[B, 3], complex<f32>>
!all = !argand.tensor<[B, S floordiv 2 + 3], complex<f32>>
!angles = !argand.tensor<[S floordiv 2], f32>
!pairs = !argand.tensor<[B, S floordiv 2, 2], f32>
!product = !argand.tensor<[B], complex<f32>>

func.func @rotate(%x: !x, %state: !state) -> (!all, !product) {
  argand.require B >= 1
  %pairs = argand.reshape %x : !x -> !pairs loc("model.py":10:4)
  %z = argand.view_as_complex %pairs : !pairs
  %i = argand.arange 0 to S floordiv 2
  %angles = argand.convert %i : !argand.tensor<[S floordiv 2], i64> -> !angles
  %one = argand.constant(1.0) : !argand.tensor<[], f32>
  %turn = argand.polar %one, %angles : !argand.tensor<[], f32>, !angles
  %rotated = argand.mul %z, %turn
      : !z, !argand.tensor<[S floordiv 2], complex<f32>> loc("model.py":12:4)
  %all = argand.concat %rotated, %state axis 1 : !z, !state
  %product = argand.prod %all over [1] : !all
  return %all, %product : !all, !product
}
