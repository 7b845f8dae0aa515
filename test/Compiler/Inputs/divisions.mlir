!x = !argand.tensor<[B, S], f32>
!n = !argand.tensor<[], i64>
!tiled = !argand.tensor<[B, 3*S], f32>
!repeated = !argand.tensor<[B, B*S], f32>

// Rolling and slicing leave divisions that no split of a loop removes.
func.func @f(%x: !x, %n: !n {argand.scalar}) -> (!x, !x, !x) {
  argand.bind signed(n) = %n : !n
  %rolled = argand.roll %x axis 1 by signed(n) : !x
  %0 = argand.tile %x axis 1 times 3 : !x
  %tiled = argand.slice %0 axis 1 from 1 to S + 1 : !tiled
  %1 = argand.repeat_interleave %x axis 1 times B : !x
  %repeated = argand.slice %1 axis 1 from 0 to S : !repeated
  return %rolled, %tiled, %repeated : !x, !x, !x
}
