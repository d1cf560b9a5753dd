#ifndef HM_FRAGMENT
#undef dFdx
#undef dFdy
#undef fwidth
#undef discard
#endif
