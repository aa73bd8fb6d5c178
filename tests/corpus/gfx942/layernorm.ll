; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @layernorm_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree writeonly captures(none) %3, ptr addrspace(1) inreg nofree writeonly captures(none) %4, ptr addrspace(1) inreg nofree writeonly captures(none) %5, i32 inreg %6, float inreg %7, ptr addrspace(1) inreg nofree readnone captures(none) %8, ptr addrspace(1) inreg nofree readnone captures(none) %9) local_unnamed_addr #0 !dbg !4 {
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !14
  %12 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %11), !dbg !14
  %13 = lshr i32 %12, 6, !dbg !14
  %14 = and i32 %13, 3, !dbg !14
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !15
  %16 = mul i32 %6, %15, !dbg !16
  %17 = and i32 %11, 63, !dbg !17
  %18 = shl nuw nsw i32 %14, 6, !dbg !17
  %.masked = and i32 %18, 64, !dbg !17
  %19 = or disjoint i32 %.masked, %17, !dbg !17
  %invariant.op = add i32 %16, %19, !dbg !18
  %20 = icmp sgt i32 %6, 0, !dbg !18
  br i1 %20, label %.lr.ph, label %._crit_edge, !dbg !18

.lr.ph:                                           ; preds = %10
  %21 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744)
  br label %22, !dbg !18

22:                                               ; preds = %.lr.ph, %22
  %23 = phi float [ 0.000000e+00, %.lr.ph ], [ %32, %22 ]
  %24 = phi i32 [ 0, %.lr.ph ], [ %33, %22 ]
  %25 = or disjoint i32 %24, %19, !dbg !19
  %26 = icmp slt i32 %25, %6, !dbg !19
  %.reass = add i32 %24, %invariant.op
  %27 = shl i32 %.reass, 1, !dbg !20
  %28 = select i1 %26, i32 %27, i32 -2147483648, !dbg !20
  %29 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %21, i32 %28, i32 0, i32 0), !dbg !20
  %30 = bitcast i16 %29 to half, !dbg !20
  %31 = fpext half %30 to float, !dbg !20
  %32 = fadd float %23, %31, !dbg !21
  %33 = add i32 %24, 128, !dbg !18
  %34 = icmp slt i32 %33, %6, !dbg !18
  br i1 %34, label %22, label %._crit_edge, !dbg !18

._crit_edge:                                      ; preds = %22, %10
  %.lcssa4 = phi float [ 0.000000e+00, %10 ], [ %32, %22 ], !dbg !22
  %35 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %.lcssa4, i32 280, i32 15, i32 15, i1 true), !dbg !23
  %36 = fadd float %.lcssa4, %35, !dbg !28
  %37 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %36, i32 276, i32 15, i32 15, i1 true), !dbg !23
  %38 = fadd float %36, %37, !dbg !28
  %39 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %38, i32 274, i32 15, i32 15, i1 true), !dbg !23
  %40 = fadd float %38, %39, !dbg !28
  %41 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %40, i32 273, i32 15, i32 15, i1 true), !dbg !23
  %42 = fadd float %40, %41, !dbg !28
  %43 = tail call float @llvm.amdgcn.update.dpp.f32(float %42, float %42, i32 322, i32 10, i32 15, i1 true), !dbg !23
  %44 = fadd float %42, %43, !dbg !28
  %45 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %44, i32 323, i32 15, i32 15, i1 true), !dbg !23
  %46 = fadd float %44, %45, !dbg !28
  %47 = tail call float @llvm.amdgcn.readlane.f32(float %46, i32 63), !dbg !23
  %48 = shl nuw nsw i32 %13, 2, !dbg !23
  %49 = and i32 %48, 4, !dbg !23
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %49, !dbg !23
  %51 = insertelement <1 x float> poison, float %47, i64 0, !dbg !23
  store <1 x float> %51, ptr addrspace(3) %50, align 4, !dbg !23
  fence syncscope("workgroup") release, !dbg !23, !mmra !29
  tail call void @llvm.amdgcn.s.barrier(), !dbg !23
  fence syncscope("workgroup") acquire, !dbg !23, !mmra !29
  %52 = shl nuw nsw i32 %11, 2, !dbg !23
  %53 = and i32 %52, 4, !dbg !23
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %53, !dbg !23
  %55 = load <1 x float>, ptr addrspace(3) %54, align 4, !dbg !23
  %56 = extractelement <1 x float> %55, i64 0, !dbg !23
  %57 = bitcast float %56 to i32, !dbg !23
  %58 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %57, i32 177, i32 15, i32 15, i1 true), !dbg !23
  %59 = bitcast i32 %58 to float, !dbg !23
  %60 = fadd float %56, %59, !dbg !28
  %61 = sitofp i32 %6 to float, !dbg !30
  %62 = fdiv float %60, %61, !dbg !30
  br i1 %20, label %.lr.ph8, label %._crit_edge9, !dbg !31

.lr.ph8:                                          ; preds = %._crit_edge
  %63 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744)
  br label %64, !dbg !31

64:                                               ; preds = %.lr.ph8, %64
  %65 = phi float [ 0.000000e+00, %.lr.ph8 ], [ %77, %64 ]
  %66 = phi i32 [ 0, %.lr.ph8 ], [ %78, %64 ]
  %67 = or disjoint i32 %66, %19, !dbg !32
  %68 = icmp slt i32 %67, %6, !dbg !32
  %.reass6 = add i32 %66, %invariant.op
  %69 = shl i32 %.reass6, 1, !dbg !33
  %70 = select i1 %68, i32 %69, i32 -2147483648, !dbg !33
  %71 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %63, i32 %70, i32 0, i32 0), !dbg !33
  %72 = bitcast i16 %71 to half, !dbg !33
  %73 = fpext half %72 to float, !dbg !33
  %74 = fsub float %73, %62, !dbg !34
  %75 = select i1 %68, float %74, float 0.000000e+00, !dbg !35
  %76 = fmul float %75, %75, !dbg !36
  %77 = fadd float %65, %76, !dbg !37
  %78 = add i32 %66, 128, !dbg !31
  %79 = icmp slt i32 %78, %6, !dbg !31
  br i1 %79, label %64, label %._crit_edge9, !dbg !31

._crit_edge9:                                     ; preds = %64, %._crit_edge
  %.lcssa = phi float [ 0.000000e+00, %._crit_edge ], [ %77, %64 ], !dbg !38
  fence syncscope("workgroup") release, !dbg !39, !mmra !29
  tail call void @llvm.amdgcn.s.barrier(), !dbg !39
  fence syncscope("workgroup") acquire, !dbg !39, !mmra !29
  %80 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %.lcssa, i32 280, i32 15, i32 15, i1 true), !dbg !39
  %81 = fadd float %.lcssa, %80, !dbg !41
  %82 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %81, i32 276, i32 15, i32 15, i1 true), !dbg !39
  %83 = fadd float %81, %82, !dbg !41
  %84 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %83, i32 274, i32 15, i32 15, i1 true), !dbg !39
  %85 = fadd float %83, %84, !dbg !41
  %86 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %85, i32 273, i32 15, i32 15, i1 true), !dbg !39
  %87 = fadd float %85, %86, !dbg !41
  %88 = tail call float @llvm.amdgcn.update.dpp.f32(float %87, float %87, i32 322, i32 10, i32 15, i1 true), !dbg !39
  %89 = fadd float %87, %88, !dbg !41
  %90 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %89, i32 323, i32 15, i32 15, i1 true), !dbg !39
  %91 = fadd float %89, %90, !dbg !41
  %92 = tail call float @llvm.amdgcn.readlane.f32(float %91, i32 63), !dbg !39
  %93 = insertelement <1 x float> poison, float %92, i64 0, !dbg !39
  store <1 x float> %93, ptr addrspace(3) %50, align 4, !dbg !39
  fence syncscope("workgroup") release, !dbg !39, !mmra !29
  tail call void @llvm.amdgcn.s.barrier(), !dbg !39
  fence syncscope("workgroup") acquire, !dbg !39, !mmra !29
  %94 = load <1 x float>, ptr addrspace(3) %54, align 4, !dbg !39
  %95 = extractelement <1 x float> %94, i64 0, !dbg !39
  %96 = bitcast float %95 to i32, !dbg !39
  %97 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %96, i32 177, i32 15, i32 15, i1 true), !dbg !39
  %98 = bitcast i32 %97 to float, !dbg !39
  %99 = fadd float %95, %98, !dbg !41
  %100 = fdiv float %99, %61, !dbg !42
  %101 = fadd float %7, %100, !dbg !42
  %102 = tail call float @llvm.amdgcn.sqrt.f32(float %101), !dbg !43
  %103 = fdiv float 1.000000e+00, %102, !dbg !44
  %104 = or i32 %14, %17, !dbg !45
  %105 = icmp eq i32 %104, 0, !dbg !45
  br i1 %105, label %106, label %.critedge, !dbg !45

106:                                              ; preds = %._crit_edge9
  %107 = sext i32 %15 to i64
  %108 = getelementptr [4 x i8], ptr addrspace(1) %5, i64 %107
  %109 = insertelement <1 x float> poison, float %103, i64 0
  %110 = getelementptr [4 x i8], ptr addrspace(1) %4, i64 %107
  %111 = insertelement <1 x float> poison, float %62, i64 0
  store <1 x float> %111, ptr addrspace(1) %110, align 4, !dbg !45
  store <1 x float> %109, ptr addrspace(1) %108, align 4, !dbg !46
  br label %.critedge, !dbg !46

.critedge:                                        ; preds = %._crit_edge9, %106
  br i1 %20, label %.lr.ph13, label %._crit_edge14, !dbg !47

.lr.ph13:                                         ; preds = %.critedge
  %112 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744)
  %113 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744)
  %114 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744)
  %115 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %3, i16 0, i64 2147483646, i32 159744)
  %116 = and i32 %12, 128
  %117 = icmp eq i32 %116, 0
  br label %118, !dbg !47

118:                                              ; preds = %.lr.ph13, %118
  %119 = phi i32 [ 0, %.lr.ph13 ], [ %143, %118 ]
  %120 = or disjoint i32 %119, %19, !dbg !48
  %121 = icmp slt i32 %120, %6, !dbg !49
  %.reass12 = add i32 %119, %invariant.op
  %122 = shl i32 %.reass12, 1, !dbg !50
  %123 = select i1 %121, i32 %122, i32 -2147483648, !dbg !50
  %124 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %112, i32 %123, i32 0, i32 0), !dbg !50
  %125 = bitcast i16 %124 to half, !dbg !50
  %126 = fpext half %125 to float, !dbg !50
  %127 = shl i32 %120, 1, !dbg !51
  %128 = select i1 %121, i32 %127, i32 -2147483648, !dbg !51
  %129 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %113, i32 %128, i32 0, i32 0), !dbg !51
  %130 = bitcast i16 %129 to half, !dbg !51
  %131 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %114, i32 %128, i32 0, i32 0), !dbg !52
  %132 = bitcast i16 %131 to half, !dbg !52
  %133 = fsub float %126, %62, !dbg !53
  %134 = fmul float %103, %133, !dbg !54
  %135 = fpext half %130 to float, !dbg !54
  %136 = fmul float %134, %135, !dbg !54
  %137 = fpext half %132 to float, !dbg !54
  %138 = fadd float %136, %137, !dbg !54
  %139 = fptrunc float %138 to half, !dbg !14
  %140 = and i1 %117, %121, !dbg !14
  %141 = bitcast half %139 to i16, !dbg !14
  %142 = select i1 %140, i32 %122, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %141, ptr addrspace(8) %115, i32 %142, i32 0, i32 0), !dbg !14
  %143 = add i32 %119, 128, !dbg !47
  %144 = icmp slt i32 %143, %6, !dbg !47
  br i1 %144, label %118, label %._crit_edge14, !dbg !47

._crit_edge14:                                    ; preds = %118, %.critedge
  ret void, !dbg !55
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.update.dpp.f32(float, float, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.sqrt.f32(float) #5

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.readlane.f32(float, i32) #8

attributes #0 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { convergent nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "layernorm.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "layernorm_kernel", linkageName: "layernorm_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !7, !7, !9, !9, !11, !10, !12, !12}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!11 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !13, size: 64, dwarfAddressSpace: 1)
!13 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!14 = !DILocation(line: 33, column: 9, scope: !4)
!15 = !DILocation(line: 7, column: 11, scope: !4)
!16 = !DILocation(line: 8, column: 10, scope: !4)
!17 = !DILocation(line: 10, column: 12, scope: !4)
!18 = !DILocation(line: 13, column: 5, scope: !4)
!19 = !DILocation(line: 14, column: 51, scope: !4)
!20 = !DILocation(line: 14, column: 20, scope: !4)
!21 = !DILocation(line: 14, column: 9, scope: !4)
!22 = !DILocation(line: 12, column: 15, scope: !4)
!23 = !DILocation(line: 314, column: 12, scope: !24, inlinedAt: !26)
!24 = distinct !DILexicalBlockFile(scope: !4, file: !25, discriminator: 0)
!25 = !DIFile(filename: "standard.py", directory: "triton/language")
!26 = !DILocation(line: 15, column: 10, scope: !27)
!27 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!28 = !DILocation(line: 287, column: 12, scope: !24, inlinedAt: !23)
!29 = !{!"amdgpu-synchronize-as", !"local"}
!30 = !DILocation(line: 15, column: 10, scope: !4)
!31 = !DILocation(line: 18, column: 5, scope: !4)
!32 = !DILocation(line: 19, column: 16, scope: !4)
!33 = !DILocation(line: 20, column: 13, scope: !4)
!34 = !DILocation(line: 21, column: 34, scope: !4)
!35 = !DILocation(line: 21, column: 19, scope: !4)
!36 = !DILocation(line: 22, column: 20, scope: !4)
!37 = !DILocation(line: 22, column: 9, scope: !4)
!38 = !DILocation(line: 17, column: 15, scope: !4)
!39 = !DILocation(line: 314, column: 12, scope: !24, inlinedAt: !40)
!40 = !DILocation(line: 23, column: 26, scope: !27)
!41 = !DILocation(line: 287, column: 12, scope: !24, inlinedAt: !39)
!42 = !DILocation(line: 23, column: 26, scope: !4)
!43 = !DILocation(line: 23, column: 18, scope: !4)
!44 = !DILocation(line: 23, column: 12, scope: !4)
!45 = !DILocation(line: 24, column: 5, scope: !4)
!46 = !DILocation(line: 25, column: 5, scope: !4)
!47 = !DILocation(line: 27, column: 5, scope: !4)
!48 = !DILocation(line: 28, column: 15, scope: !4)
!49 = !DILocation(line: 29, column: 16, scope: !4)
!50 = !DILocation(line: 30, column: 13, scope: !4)
!51 = !DILocation(line: 31, column: 17, scope: !4)
!52 = !DILocation(line: 32, column: 16, scope: !4)
!53 = !DILocation(line: 33, column: 28, scope: !4)
!54 = !DILocation(line: 33, column: 27, scope: !4)
!55 = !DILocation(line: 6, column: 1, scope: !4)
