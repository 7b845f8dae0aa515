//===- KernelOps.td - Fused kernels, still independent of the target ------===//

#ifndef ARGAND_KERNELOPS_TD
#define ARGAND_KERNELOPS_TD

include "mlir/IR/SymbolInterfaces.td"

def Argand_KernelOp : Op<Argand_Dialect, "kernel", [Symbol, IsolatedFromAbove,
    SingleBlock, NoTerminator, HasParent<"::mlir::ModuleOp">]> {
  let summary = "Scalar code that runs at every point of a grid";
  let description = [{
    A kernel declares its size symbols, its buffers and its loops, whose
    iterations are independent. Each buffer has a role:

    | role | buffer |
    |---|---|
    | `in` | contiguous, read |
    | `strided` | a caller's real tensor: any strides, perhaps lazily negated |
    | `strided_pairs` | a caller's complex tensor: also perhaps lazily conjugated |
    | `out` | contiguous, written; these come last |

    Nothing checks that its accesses are in bounds, or that it fills its `out`
    buffers: `--argand-fuse` ensures both, and a kernel written by hand must.
    Lowering to a target lists the compiled forms in `variants`.

    ```mlir
    argand.kernel @negate [n0] (%x: strided !argand.tensor<[n0], f32>,
                                %y: out !argand.tensor<[n0], f32>) for [i0 : n0] {
      %a = argand.load %x[i0] : !argand.tensor<[n0], f32>
      %b = arith.negf %a : f32
      argand.store %b, %y[i0] : !argand.tensor<[n0], f32>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, Argand_SizesAttr:$symbols,
      DenseI32ArrayAttr:$roles, Argand_LoopsAttr:$loops,
      OptionalAttr<TypedArrayAttrBase<Argand_VariantAttr, "variants">>:$variants);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $sym_name custom<Bare>($symbols) custom<KernelBody>($roles, $loops, $region)
    attr-dict
  }];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    BufferRole getRole(unsigned buffer) {
      return static_cast<BufferRole>(getRoles()[buffer]);
    }
    bool isStrided(unsigned buffer) {
      return getRole(buffer) == BufferRole::Strided ||
             getRole(buffer) == BufferRole::StridedPairs;
    }
    ::mlir::Block::BlockArgListType getBuffers() {
      return getBody()->getArguments();
    }
    /// Gives each size symbol the value at its position.
    Substitution bindSymbols(::llvm::ArrayRef<SizeExpr> sizes);
  }];
}

def Argand_LaunchOp : Argand_Op<"launch",
    [Pure, DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Call of a kernel";
  let description = [{
    Passes a value for each of the kernel's size symbols and a tensor for each
    buffer that it reads. The results are the buffers that it writes.

    ```mlir
    %y = argand.launch @negate [B*S] (%x)
        : (!argand.tensor<[B*S], f32>) -> !argand.tensor<[B*S], f32>
    ```
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Argand_SizesAttr:$sizes,
                       Variadic<Argand_RealTensor>:$inputs);
  let results = (outs Variadic<Argand_RealTensor>:$results);
  let assemblyFormat = [{
    $kernel custom<Bare>($sizes) ` ` `(` $inputs `)` attr-dict
    `:` functional-type($inputs, $results)
  }];
}

def Argand_InKernel : ParentOneOf<["KernelOp", "FoldOp", "BranchOp"]>;

class Argand_ElementOfBuffer<string value> : TypesMatchWith<
    value # " is an element of the buffer", "buffer", value,
    "::llvm::cast<::argand::SizedTensorType>($_self).getScalarType()">;

// A kernel never writes what it reads, so a load has no effect to order.
def Argand_LoadOp : Argand_Op<"load",
    [NoMemoryEffect, Argand_ElementOfBuffer<"result">]> {
  let summary = "Element of a buffer that the kernel reads";
  let arguments = (ins Argand_RealTensor:$buffer, Argand_SizesAttr:$index);
  let results = (outs Argand_Scalar:$result);
  let assemblyFormat = [{
    $buffer `` custom<Bare>($index) attr-dict `:` qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Argand_StoreOp : Argand_Op<"store", [MemoryEffects<[MemWrite]>,
    HasParent<"KernelOp">, Argand_ElementOfBuffer<"value">]> {
  let summary = "Write to an element of an `out` buffer";
  let arguments = (ins Argand_Scalar:$value, Argand_RealTensor:$buffer,
                       Argand_SizesAttr:$index);
  let assemblyFormat = [{
    $value `,` $buffer `` custom<Bare>($index) attr-dict
    `:` qualified(type($buffer))
  }];
  let hasVerifier = 1;
}

def Argand_PositionOp : Argand_Op<"position", [NoMemoryEffect, Argand_InKernel]> {
  let summary = "Expression over a kernel's loops and sizes, as an i64";
  let arguments = (ins Argand_SizeAttr:$value);
  let results = (outs I64:$result);
  let assemblyFormat = "custom<Bare>($value) attr-dict";
}

def Argand_BranchOp : Argand_Op<"branch", [NoMemoryEffect, Argand_InKernel]> {
  let summary = "Choice by position";
  let description = [{
    Evaluates only the region that the condition picks, so each region's loads
    need be in bounds only there.

    ```mlir
    %v = argand.branch i0 < n0 -> f32 {
      %a = argand.load %x[i0] : !argand.tensor<[n0], f32>
      argand.yield %a : f32
    } else {
      %b = argand.load %y[i0 - n0] : !argand.tensor<[n1], f32>
      argand.yield %b : f32
    }
    ```
  }];
  let arguments = (ins Argand_PredicateAttr:$condition);
  let results = (outs Variadic<Argand_Scalar>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    custom<Bare>($condition) `->` type($results) $thenRegion `else` $elseRegion
    attr-dict
  }];
  let hasRegionVerifier = 1;
}

def Argand_FoldOp : Argand_Op<"fold", [NoMemoryEffect, Argand_InKernel]> {
  let summary = "Reduction within a kernel";
  let description = [{
    The body yields a tuple at each point of the loops, and the combiner, which
    is as in `argand.reduce`, merges them. Folds do not nest, and their
    extents are sizes, the same at every point of the kernel.

    ```mlir
    %s = argand.fold [k0 : n1] identity(0.0) -> f32 {
      %a = argand.load %x[i0, k0] : !argand.tensor<[n0, n1], f32>
      argand.yield %a : f32
    } combine {
    ^bb0(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      argand.yield %sum : f32
    }
    ```
  }];
  let arguments = (ins Argand_LoopsAttr:$loops, ArrayAttr:$identity);
  let results = (outs Variadic<Argand_Scalar>:$results);
  let regions = (region SizedRegion<1>:$body, SizedRegion<1>:$combiner);
  let assemblyFormat = [{
    custom<Bare>($loops) `identity` `` custom<Numbers>($identity)
    `->` type($results) $body `combine` $combiner attr-dict
  }];
  let hasRegionVerifier = 1;
}

#endif // ARGAND_KERNELOPS_TD
