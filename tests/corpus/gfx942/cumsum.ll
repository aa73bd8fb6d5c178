; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @cumsum_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree writeonly captures(none) %1, i32 inreg %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %7 = lshr i32 %6, 6, !dbg !12
  %8 = and i32 %7, 3, !dbg !12
  %9 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %8), !dbg !12
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !17
  %11 = mul i32 %2, %10, !dbg !17
  %12 = add i32 %2, 255, !dbg !18
  %13 = sdiv i32 %12, 256, !dbg !20
  %14 = and i32 %6, 63, !dbg !21
  %15 = shl i32 %9, 6, !dbg !21
  %.masked = and i32 %15, 192, !dbg !21
  %16 = or disjoint i32 %.masked, %14, !dbg !21
  %invariant.op = add i32 %11, %16, !dbg !22
  %17 = icmp sgt i32 %12, 255, !dbg !22
  br i1 %17, label %.lr.ph, label %._crit_edge, !dbg !22

.lr.ph:                                           ; preds = %5
  %18 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744)
  %19 = tail call i32 @llvm.usub.sat.i32(i32 %14, i32 1)
  %20 = shl nuw nsw i32 %19, 2
  %.not = icmp eq i32 %14, 0
  %21 = icmp samesign ult i32 %14, 2
  %22 = shl nuw nsw i32 %14, 2
  %23 = add nsw i32 %22, -8
  %24 = select i1 %21, i32 %22, i32 %23
  %25 = icmp samesign ugt i32 %14, 1
  %26 = icmp samesign ult i32 %14, 4
  %27 = add nsw i32 %22, -16
  %28 = select i1 %26, i32 %22, i32 %27
  %29 = icmp samesign ugt i32 %14, 3
  %30 = icmp samesign ult i32 %14, 8
  %31 = add nsw i32 %22, -32
  %32 = select i1 %30, i32 %22, i32 %31
  %33 = icmp samesign ugt i32 %14, 7
  %34 = icmp samesign ult i32 %14, 16
  %35 = add nsw i32 %22, -64
  %36 = select i1 %34, i32 %22, i32 %35
  %37 = icmp samesign ugt i32 %14, 15
  %38 = icmp samesign ult i32 %14, 32
  %39 = add nsw i32 %22, -128
  %40 = select i1 %38, i32 %22, i32 %39
  %41 = icmp samesign ugt i32 %14, 31
  %42 = icmp eq i32 %14, 63
  %43 = getelementptr [4 x i8], ptr addrspace(3) @global_smem, i32 %8
  %.not1 = icmp eq i32 %8, 0
  %44 = icmp samesign ugt i32 %8, 1
  %45 = icmp eq i32 %8, 3
  %46 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744)
  %47 = lshr exact i32 %15, 4
  %48 = and i32 %47, 12
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %48
  %50 = shl nuw nsw i32 %6, 2
  %51 = and i32 %50, 12
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %51
  br label %53, !dbg !22

53:                                               ; preds = %.lr.ph, %95
  %54 = phi float [ 0.000000e+00, %.lr.ph ], [ %131, %95 ]
  %55 = phi i32 [ 0, %.lr.ph ], [ %132, %95 ]
  %56 = shl nuw nsw i32 %55, 8, !dbg !23
  %57 = or disjoint i32 %56, %16, !dbg !23
  %58 = icmp slt i32 %57, %2, !dbg !24
  %.reass = add i32 %56, %invariant.op
  %59 = shl i32 %.reass, 2, !dbg !25
  %60 = select i1 %58, i32 %59, i32 -2147483648, !dbg !25
  %61 = tail call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %18, i32 %60, i32 0, i32 0), !dbg !25
  %62 = bitcast float %61 to <1 x float>, !dbg !25
  %63 = extractelement <1 x float> %62, i64 0, !dbg !25
  fence syncscope("workgroup") release, !dbg !26, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !26
  fence syncscope("workgroup") acquire, !dbg !26, !mmra !28
  %64 = bitcast float %63 to i32, !dbg !26
  %65 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %20, i32 %64), !dbg !26
  %66 = bitcast i32 %65 to float, !dbg !26
  %67 = fadd float %63, %66, !dbg !29
  %68 = select i1 %.not, float %63, float %67, !dbg !26
  %69 = bitcast float %68 to i32, !dbg !26
  %70 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %24, i32 %69), !dbg !26
  %71 = bitcast i32 %70 to float, !dbg !26
  %72 = fadd float %68, %71, !dbg !29
  %73 = select i1 %25, float %72, float %68, !dbg !26
  %74 = bitcast float %73 to i32, !dbg !26
  %75 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %28, i32 %74), !dbg !26
  %76 = bitcast i32 %75 to float, !dbg !26
  %77 = fadd float %73, %76, !dbg !29
  %78 = select i1 %29, float %77, float %73, !dbg !26
  %79 = bitcast float %78 to i32, !dbg !26
  %80 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %32, i32 %79), !dbg !26
  %81 = bitcast i32 %80 to float, !dbg !26
  %82 = fadd float %78, %81, !dbg !29
  %83 = select i1 %33, float %82, float %78, !dbg !26
  %84 = bitcast float %83 to i32, !dbg !26
  %85 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %36, i32 %84), !dbg !26
  %86 = bitcast i32 %85 to float, !dbg !26
  %87 = fadd float %83, %86, !dbg !29
  %88 = select i1 %37, float %87, float %83, !dbg !26
  %89 = bitcast float %88 to i32, !dbg !26
  %90 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %40, i32 %89), !dbg !26
  %91 = bitcast i32 %90 to float, !dbg !26
  %92 = fadd float %88, %91, !dbg !29
  %93 = select i1 %41, float %92, float %88, !dbg !26
  br i1 %42, label %94, label %95, !dbg !26

94:                                               ; preds = %53
  store float %92, ptr addrspace(3) %43, align 4, !dbg !26
  br label %95, !dbg !26

95:                                               ; preds = %94, %53
  fence syncscope("workgroup") release, !dbg !26, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !26
  fence syncscope("workgroup") acquire, !dbg !26, !mmra !28
  %96 = load <2 x float>, ptr addrspace(3) @global_smem, align 16, !dbg !26
  %97 = extractelement <2 x float> %96, i64 0, !dbg !26
  %98 = extractelement <2 x float> %96, i64 1, !dbg !29
  %99 = fadd float %97, %98, !dbg !29
  %100 = select i1 %44, float %99, float %97, !dbg !26
  %101 = load float, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 8), align 8, !dbg !26
  %102 = fadd float %99, %101, !dbg !29
  %103 = select i1 %45, float %102, float %100, !dbg !26
  %104 = fadd float %93, %103, !dbg !29
  %105 = select i1 %.not1, float %93, float %104, !dbg !26
  %106 = fadd float %54, %105, !dbg !30
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %106, ptr addrspace(8) %46, i32 %60, i32 0, i32 0), !dbg !31
  fence syncscope("workgroup") release, !dbg !12, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  fence syncscope("workgroup") acquire, !dbg !12, !mmra !28
  %107 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %63, i32 280, i32 15, i32 15, i1 true), !dbg !12
  %108 = fadd float %63, %107, !dbg !32
  %109 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %108, i32 276, i32 15, i32 15, i1 true), !dbg !12
  %110 = fadd float %108, %109, !dbg !32
  %111 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %110, i32 274, i32 15, i32 15, i1 true), !dbg !12
  %112 = fadd float %110, %111, !dbg !32
  %113 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %112, i32 273, i32 15, i32 15, i1 true), !dbg !12
  %114 = fadd float %112, %113, !dbg !32
  %115 = tail call float @llvm.amdgcn.update.dpp.f32(float %114, float %114, i32 322, i32 10, i32 15, i1 true), !dbg !12
  %116 = fadd float %114, %115, !dbg !32
  %117 = tail call float @llvm.amdgcn.update.dpp.f32(float poison, float %116, i32 323, i32 15, i32 15, i1 true), !dbg !12
  %118 = fadd float %116, %117, !dbg !32
  %119 = tail call float @llvm.amdgcn.readlane.f32(float %118, i32 63), !dbg !12
  %120 = insertelement <1 x float> poison, float %119, i64 0, !dbg !12
  store <1 x float> %120, ptr addrspace(3) %49, align 4, !dbg !12
  fence syncscope("workgroup") release, !dbg !12, !mmra !28
  tail call void @llvm.amdgcn.s.barrier(), !dbg !12
  fence syncscope("workgroup") acquire, !dbg !12, !mmra !28
  %121 = load <1 x float>, ptr addrspace(3) %52, align 4, !dbg !12
  %122 = extractelement <1 x float> %121, i64 0, !dbg !12
  %123 = bitcast float %122 to i32, !dbg !12
  %124 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %123, i32 78, i32 15, i32 15, i1 true), !dbg !12
  %125 = bitcast i32 %124 to float, !dbg !12
  %126 = fadd float %122, %125, !dbg !32
  %127 = bitcast float %126 to i32, !dbg !12
  %128 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %127, i32 177, i32 15, i32 15, i1 true), !dbg !12
  %129 = bitcast i32 %128 to float, !dbg !12
  %130 = fadd float %126, %129, !dbg !32
  %131 = fadd float %54, %130, !dbg !33
  %132 = add nuw nsw i32 %55, 1, !dbg !22
  %exitcond.not = icmp eq i32 %132, %13, !dbg !22
  br i1 %exitcond.not, label %._crit_edge, label %53, !dbg !22

._crit_edge:                                      ; preds = %95, %5
  ret void, !dbg !34
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.f32(float, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.update.dpp.f32(float, float, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #6

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #6

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.usub.sat.i32(i32, i32) #8

; Function Attrs: convergent nocallback nofree nounwind willreturn memory(none)
declare float @llvm.amdgcn.readlane.f32(float, i32) #9

attributes #0 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { convergent nocallback nofree nounwind willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "cumsum.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "cumsum_kernel", linkageName: "cumsum_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !9, !10, !10}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !11, size: 64, dwarfAddressSpace: 1)
!11 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!12 = !DILocation(line: 314, column: 12, scope: !13, inlinedAt: !15)
!13 = distinct !DILexicalBlockFile(scope: !4, file: !14, discriminator: 0)
!14 = !DIFile(filename: "standard.py", directory: "triton/language")
!15 = !DILocation(line: 13, column: 18, scope: !16)
!16 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!17 = !DILocation(line: 7, column: 12, scope: !4)
!18 = !DILocation(line: 43, column: 13, scope: !13, inlinedAt: !19)
!19 = !DILocation(line: 9, column: 24, scope: !16)
!20 = !DILocation(line: 43, column: 12, scope: !13, inlinedAt: !19)
!21 = !DILocation(line: 10, column: 31, scope: !4)
!22 = !DILocation(line: 9, column: 5, scope: !4)
!23 = !DILocation(line: 10, column: 15, scope: !4)
!24 = !DILocation(line: 11, column: 46, scope: !4)
!25 = !DILocation(line: 11, column: 13, scope: !4)
!26 = !DILocation(line: 358, column: 12, scope: !13, inlinedAt: !27)
!27 = !DILocation(line: 12, column: 46, scope: !16)
!28 = !{!"amdgpu-synchronize-as", !"local"}
!29 = !DILocation(line: 287, column: 12, scope: !13, inlinedAt: !26)
!30 = !DILocation(line: 12, column: 38, scope: !4)
!31 = !DILocation(line: 12, column: 9, scope: !4)
!32 = !DILocation(line: 287, column: 12, scope: !13, inlinedAt: !12)
!33 = !DILocation(line: 13, column: 9, scope: !4)
!34 = !DILocation(line: 6, column: 1, scope: !4)
