// Turns each column of z by its own angle: z * polar(1, arange(S) / 4).

!batch = !argand.tensor<[B, S], complex<f32>>
!row = !argand.tensor<[S], f32>
!number = !argand.tensor<[], f32>

func.func @rotate(%z: !batch) -> !batch {
  %count = argand.arange 0 to S
  %position = argand.convert %count : !argand.tensor<[S], i64> -> !row
  %quarter = argand.constant(0.25) : !number
  %angle = argand.mul %position, %quarter : !row, !number
  %one = argand.constant(1.0) : !number
  %turn = argand.polar %one, %angle : !number, !row
  %turned = argand.mul %z, %turn : !batch, !argand.tensor<[S], complex<f32>>
  return %turned : !batch
}
