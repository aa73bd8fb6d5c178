; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare !dbg !4 float @llvm.exp2.f32(float) #0

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @cross_entropy_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, i32 inreg %3, ptr addrspace(1) inreg nofree readnone captures(none) %4, ptr addrspace(1) inreg nofree readnone captures(none) %5) local_unnamed_addr #1 !dbg !8 {
  %7 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !17
  %8 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %7), !dbg !17
  %9 = lshr i32 %8, 6, !dbg !17
  %10 = and i32 %9, 3, !dbg !17
  %11 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !18
  %12 = sext i32 %11 to i64, !dbg !19
  %13 = getelementptr [8 x i8], ptr addrspace(1) %1, i64 %12, !dbg !19
  %14 = load <1 x i64>, ptr addrspace(1) %13, align 8, !dbg !19
  %15 = extractelement <1 x i64> %14, i64 0, !dbg !19
  %16 = icmp slt i64 %15, 0, !dbg !20
  br i1 %16, label %17, label %22, !dbg !20

17:                                               ; preds = %6
  %18 = and i32 %7, 63, !dbg !21
  %19 = or i32 %10, %18, !dbg !21
  %20 = icmp eq i32 %19, 0, !dbg !21
  br i1 %20, label %common.ret.sink.split, label %common.ret, !dbg !21

common.ret.sink.split:                            ; preds = %17, %104
  %.sink = phi <1 x float> [ %111, %104 ], [ zeroinitializer, %17 ]
  %21 = getelementptr [4 x i8], ptr addrspace(1) %2, i64 %12
  store <1 x float> %.sink, ptr addrspace(1) %21, align 4, !dbg !22
  br label %common.ret, !dbg !22

common.ret:                                       ; preds = %common.ret.sink.split, %._crit_edge, %17
  ret void, !dbg !22

22:                                               ; preds = %6
  %23 = zext i32 %3 to i64, !dbg !23
  %24 = mul nsw i64 %23, %12, !dbg !23
  %25 = trunc i64 %24 to i32, !dbg !24
  %26 = and i32 %7, 63, !dbg !25
  %27 = and i32 %8, 64, !dbg !25
  %28 = or disjoint i32 %27, %26, !dbg !25
  %invariant.op = add i32 %28, %25, !dbg !26
  %29 = icmp sgt i32 %3, 0, !dbg !26
  br i1 %29, label %.lr.ph, label %._crit_edge, !dbg !26

.lr.ph:                                           ; preds = %22
  %30 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744)
  %31 = lshr i32 %8, 4
  %32 = and i32 %31, 4
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %32
  %34 = shl nuw nsw i32 %7, 2
  %35 = and i32 %34, 4
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %35
  br label %37, !dbg !26

37:                                               ; preds = %.lr.ph, %37
  %38 = phi float [ 0.000000e+00, %.lr.ph ], [ %97, %37 ]
  %39 = phi float [ -inf, %.lr.ph ], [ %69, %37 ]
  %40 = phi i32 [ 0, %.lr.ph ], [ %98, %37 ]
  %41 = or disjoint i32 %40, %28, !dbg !27
  %42 = icmp slt i32 %41, %3, !dbg !28
  %.reass = add i32 %40, %invariant.op
  %43 = shl i32 %.reass, 2, !dbg !29
  %44 = select i1 %42, i32 %43, i32 -2147483648, !dbg !29
  %45 = tail call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %30, i32 %44, i32 0, i32 0), !dbg !29
  %46 = bitcast float %45 to <1 x float>, !dbg !29
  %47 = extractelement <1 x float> %46, i64 0, !dbg !29
  %48 = select i1 %42, float %47, float -inf, !dbg !29
  fence syncscope("workgroup") release, !dbg !30, !mmra !35
  tail call void @llvm.amdgcn.s.barrier(), !dbg !30
  fence syncscope("workgroup") acquire, !dbg !30, !mmra !35
  %49 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %48, i32 280, i32 15, i32 15, i1 true), !dbg !30
  %50 = tail call float @llvm.maxnum.f32(float %48, float %49), !dbg !36
  %51 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %50, i32 276, i32 15, i32 15, i1 true), !dbg !30
  %52 = tail call float @llvm.maxnum.f32(float %50, float %51), !dbg !36
  %53 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %52, i32 274, i32 15, i32 15, i1 true), !dbg !30
  %54 = tail call float @llvm.maxnum.f32(float %52, float %53), !dbg !36
  %55 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %54, i32 273, i32 15, i32 15, i1 true), !dbg !30
  %56 = tail call float @llvm.maxnum.f32(float %54, float %55), !dbg !36
  %57 = tail call float @llvm.amdgcn.update.dpp.f32(float %56, float %56, i32 322, i32 10, i32 15, i1 true), !dbg !30
  %58 = tail call float @llvm.maxnum.f32(float %56, float %57), !dbg !36
  %59 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %58, i32 323, i32 15, i32 15, i1 true), !dbg !30
  %60 = tail call float @llvm.maxnum.f32(float %58, float %59), !dbg !36
  %61 = tail call float @llvm.amdgcn.readlane.f32(float %60, i32 63), !dbg !30
  %62 = insertelement <1 x float> poison, float %61, i64 0, !dbg !30
  store <1 x float> %62, ptr addrspace(3) %33, align 4, !dbg !30
  fence syncscope("workgroup") release, !dbg !30, !mmra !35
  tail call void @llvm.amdgcn.s.barrier(), !dbg !30
  fence syncscope("workgroup") acquire, !dbg !30, !mmra !35
  %63 = load <1 x float>, ptr addrspace(3) %36, align 4, !dbg !30
  %64 = extractelement <1 x float> %63, i64 0, !dbg !30
  %65 = bitcast float %64 to i32, !dbg !30
  %66 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %65, i32 177, i32 15, i32 15, i1 true), !dbg !30
  %67 = bitcast i32 %66 to float, !dbg !30
  %68 = tail call float @llvm.maxnum.f32(float %64, float %67), !dbg !36
  %69 = tail call float @llvm.maxnum.f32(float %39, float %68), !dbg !37
  %70 = fsub float %39, %69, !dbg !38
  %71 = fmul float %70, f0x3FB8AA3B, !dbg !39
  %72 = tail call float @llvm.exp2.f32(float %71), !dbg !39
  %73 = fmul float %38, %72, !dbg !40
  %74 = fsub float %48, %69, !dbg !41
  %75 = fmul float %74, f0x3FB8AA3B, !dbg !42
  %76 = tail call float @llvm.exp2.f32(float %75), !dbg !42
  fence syncscope("workgroup") release, !dbg !43, !mmra !35
  tail call void @llvm.amdgcn.s.barrier(), !dbg !43
  fence syncscope("workgroup") acquire, !dbg !43, !mmra !35
  %77 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %76, i32 280, i32 15, i32 15, i1 true), !dbg !43
  %78 = fadd float %77, %76, !dbg !45
  %79 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %78, i32 276, i32 15, i32 15, i1 true), !dbg !43
  %80 = fadd float %79, %78, !dbg !45
  %81 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %80, i32 274, i32 15, i32 15, i1 true), !dbg !43
  %82 = fadd float %81, %80, !dbg !45
  %83 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %82, i32 273, i32 15, i32 15, i1 true), !dbg !43
  %84 = fadd float %83, %82, !dbg !45
  %85 = tail call float @llvm.amdgcn.update.dpp.f32(float %84, float %84, i32 322, i32 10, i32 15, i1 true), !dbg !43
  %86 = fadd float %85, %84, !dbg !45
  %87 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %86, i32 323, i32 15, i32 15, i1 true), !dbg !43
  %88 = fadd float %87, %86, !dbg !45
  %89 = tail call float @llvm.amdgcn.readlane.f32(float %88, i32 63), !dbg !43
  %90 = insertelement <1 x float> poison, float %89, i64 0, !dbg !43
  store <1 x float> %90, ptr addrspace(3) %33, align 4, !dbg !43
  fence syncscope("workgroup") release, !dbg !43, !mmra !35
  tail call void @llvm.amdgcn.s.barrier(), !dbg !43
  fence syncscope("workgroup") acquire, !dbg !43, !mmra !35
  %91 = load <1 x float>, ptr addrspace(3) %36, align 4, !dbg !43
  %92 = extractelement <1 x float> %91, i64 0, !dbg !43
  %93 = bitcast float %92 to i32, !dbg !43
  %94 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %93, i32 177, i32 15, i32 15, i1 true), !dbg !43
  %95 = bitcast i32 %94 to float, !dbg !43
  %96 = fadd float %92, %95, !dbg !45
  %97 = fadd float %73, %96, !dbg !40
  %98 = add i32 %40, 128, !dbg !26
  %99 = icmp slt i32 %98, %3, !dbg !26
  br i1 %99, label %37, label %._crit_edge.loopexit, !dbg !26

._crit_edge.loopexit:                             ; preds = %37
  %100 = tail call float @llvm.log.f32(float %97), !dbg !46
  %101 = fadd float %69, %100, !dbg !47
  br label %._crit_edge, !dbg !17

._crit_edge:                                      ; preds = %._crit_edge.loopexit, %22
  %.lcssa3 = phi float [ -inf, %22 ], [ %101, %._crit_edge.loopexit ], !dbg !48
  %102 = or i32 %10, %26, !dbg !17
  %103 = icmp eq i32 %102, 0, !dbg !17
  br i1 %103, label %104, label %common.ret, !dbg !17

104:                                              ; preds = %._crit_edge
  %105 = add i64 %15, %24, !dbg !22
  %sext = shl i64 %105, 32, !dbg !49
  %106 = ashr exact i64 %sext, 30, !dbg !49
  %107 = getelementptr i8, ptr addrspace(1) %0, i64 %106, !dbg !49
  %108 = load <1 x float>, ptr addrspace(1) %107, align 4, !dbg !49
  %109 = extractelement <1 x float> %108, i64 0, !dbg !49
  %110 = fsub float %.lcssa3, %109, !dbg !47
  %111 = insertelement <1 x float> poison, float %110, i64 0, !dbg !17
  br label %common.ret.sink.split, !dbg !17
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.log.f32(float) #0

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.update.dpp.f32(float, float, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #6

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #0

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #6

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.readlane.f32(float, i32) #7

attributes #0 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #7 = { convergent nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "cross_entropy.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = !DISubprogram(name: "llvm.exp2.f32", linkageName: "llvm.exp2.f32", scope: !1, file: !1, line: 20, type: !5, scopeLine: 20, spFlags: DISPFlagOptimized)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{!7, !7}
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = distinct !DISubprogram(name: "cross_entropy_kernel", linkageName: "cross_entropy_kernel", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(cc: DW_CC_normal, types: !10)
!10 = !{null, !11, !12, !11, !14, !15, !15}
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !7, size: 64, dwarfAddressSpace: 1)
!12 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !13, size: 64, dwarfAddressSpace: 1)
!13 = !DIBasicType(name: "int", size: 64, encoding: DW_ATE_signed)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !16, size: 64, dwarfAddressSpace: 1)
!16 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!17 = !DILocation(line: 22, column: 5, scope: !8)
!18 = !DILocation(line: 7, column: 13, scope: !8)
!19 = !DILocation(line: 8, column: 13, scope: !8)
!20 = !DILocation(line: 9, column: 8, scope: !8)
!21 = !DILocation(line: 10, column: 9, scope: !8)
!22 = !DILocation(line: 0, scope: !8)
!23 = !DILocation(line: 13, column: 19, scope: !8)
!24 = !DILocation(line: 13, column: 5, scope: !8)
!25 = !DILocation(line: 17, column: 23, scope: !8)
!26 = !DILocation(line: 16, column: 5, scope: !8)
!27 = !DILocation(line: 17, column: 15, scope: !8)
!28 = !DILocation(line: 18, column: 48, scope: !8)
!29 = !DILocation(line: 18, column: 17, scope: !8)
!30 = !DILocation(line: 216, column: 16, scope: !31, inlinedAt: !33)
!31 = distinct !DILexicalBlockFile(scope: !8, file: !32, discriminator: 0)
!32 = !DIFile(filename: "standard.py", directory: "triton/language")
!33 = !DILocation(line: 19, column: 37, scope: !34)
!34 = distinct !DILexicalBlockFile(scope: !8, file: !1, discriminator: 0)
!35 = !{!"amdgpu-synchronize-as", !"local"}
!36 = !DILocation(line: 196, column: 12, scope: !31, inlinedAt: !30)
!37 = !DILocation(line: 19, column: 20, scope: !8)
!38 = !DILocation(line: 20, column: 30, scope: !8)
!39 = !DILocation(line: 20, column: 23, scope: !8)
!40 = !DILocation(line: 20, column: 16, scope: !8)
!41 = !DILocation(line: 20, column: 63, scope: !8)
!42 = !DILocation(line: 20, column: 56, scope: !8)
!43 = !DILocation(line: 314, column: 12, scope: !31, inlinedAt: !44)
!44 = !DILocation(line: 20, column: 49, scope: !34)
!45 = !DILocation(line: 287, column: 12, scope: !31, inlinedAt: !43)
!46 = !DILocation(line: 22, column: 39, scope: !8)
!47 = !DILocation(line: 22, column: 32, scope: !8)
!48 = !DILocation(line: 14, column: 5, scope: !8)
!49 = !DILocation(line: 22, column: 54, scope: !8)
