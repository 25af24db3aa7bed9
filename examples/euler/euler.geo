DefineConstant[cells = 24];
side = 16;
Include "../common/periodic.geo";
