DefineConstant[cells = 8];
side = 2 * Pi;
Include "../common/periodic.geo";
