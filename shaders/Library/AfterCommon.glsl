#undef dFdx
#undef dFdy
#undef fwidth
#undef discard
