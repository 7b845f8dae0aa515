argand_tablegen(Base.td
  Dialect.h.inc -gen-dialect-decls AND Dialect.cpp.inc -gen-dialect-defs AND
  Types.h.inc -gen-typedef-decls AND Types.cpp.inc -gen-typedef-defs)
argand_tablegen(Attributes.td
  Attributes.h.inc -gen-attrdef-decls AND Attributes.cpp.inc -gen-attrdef-defs AND
  Enums.h.inc -gen-enum-decls AND Enums.cpp.inc -gen-enum-defs)
argand_tablegen(Interfaces.td
  Interfaces.h.inc -gen-op-interface-decls AND Interfaces.cpp.inc -gen-op-interface-defs)
argand_tablegen(Ops.td Ops.h.inc -gen-op-decls AND Ops.cpp.inc -gen-op-defs)
