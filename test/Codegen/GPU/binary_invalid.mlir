// RUN: argand-opt %s --argand-serialize-ptx=chip=sm_20 --verify-diagnostics

// expected-error @below {{unknown GPU 'sm_20'; expected one of sm_75, sm_80}}
module {}
